package dev.udfbridge.core.vector;

/** A value of any of Arrow's three interval types. */
public record Interval(long months, long days, long nanos) {
  /** Reads a row of an interval column, whose width tells its unit. */
  public static Interval at(Column column, int row) {
    long address = column.address(row);
    long first = Memory.get(address, 0, 4);
    return switch (column.width) {
      case 4 -> new Interval(first, 0, 0);
      case 8 -> new Interval(0, first, Memory.get(address, 1, 4) * 1_000_000);
      default -> new Interval(first, Memory.get(address, 1, 4), Memory.get(address, 1, 8));
    };
  }

  @Override
  public String toString() {
    return "an interval of " + months + " months, " + days + " days and " + nanos + " ns";
  }
}
