package dev.udfbridge.lab;

import dev.udfbridge.error.SetupException;

/** Checks the experiments' options. */
final class Limits {
  private Limits() {}

  static int within(int value, int least, int most, String what) {
    if (value < least || value > most) {
      throw new SetupException(
          "%s must be from %d to %s, not %d.".formatted(what, least, Figures.count(most), value));
    }
    return value;
  }

  static int repeats(int count) {
    return within(count, 1, 1000, "The number of repeats");
  }

  static long cap(long bytes) {
    if (bytes < 1) {
      throw new SetupException("A memory cap must be above zero, as 512m is, not " + bytes + ".");
    }
    return bytes;
  }
}
