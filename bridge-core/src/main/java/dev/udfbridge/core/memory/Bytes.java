package dev.udfbridge.core.memory;

import java.util.Locale;

/** Writes amounts of memory for people. */
public final class Bytes {
  static final long MIB = 1 << 20;

  private Bytes() {}

  /** Such as {@code 237 MiB}. Never GiB, so that figures in one message compare at a glance. */
  public static String show(long bytes) {
    if (bytes < 1024) {
      return bytes + " bytes";
    }
    boolean small = bytes < MIB;
    double number = bytes / (small ? 1024.0 : MIB);
    return String.format(Locale.ROOT, "%.1f %s", number, small ? "KiB" : "MiB").replace(".0 ", " ");
  }
}
