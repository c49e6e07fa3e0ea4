package dev.udfbridge.fuzz;

/** What Jazzer runs. Its one target argument names a {@link Target}. */
public final class Fuzzer {
  private static Target target;

  private Fuzzer() {}

  public static void fuzzerInitialize(String[] arguments) {
    target = Target.named(arguments[0]);
  }

  public static void fuzzerTestOneInput(byte[] input) {
    target.accepts(input);
  }
}
