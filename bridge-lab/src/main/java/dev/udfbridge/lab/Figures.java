package dev.udfbridge.lab;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;

/** Writes numbers for people. */
final class Figures {
  private static final List<String> SIZES = List.of("B", "KiB", "MiB", "GiB", "TiB");
  private static final List<String> TIMES = List.of("ns", "µs", "ms", "s");

  private Figures() {}

  static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  /** Such as {@code 1 row} or {@code 1,000 rows}. */
  static String count(long count, String noun) {
    return count(count) + " " + noun + (count == 1 ? "" : "s");
  }

  static String bytes(long bytes) {
    return scaled((double) bytes, 1024, SIZES);
  }

  static String nanos(double nanos) {
    return scaled(nanos, 1000, TIMES);
  }

  static String percent(double share) {
    return String.format(Locale.ROOT, share > 0 && share < 0.1 ? "%.1f%%" : "%.0f%%", 100 * share);
  }

  /** Three significant digits, and all those before the point. */
  static String brief(double value) {
    return value >= 100
        ? count(Math.round(value))
        : BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }

  private static String scaled(double value, int step, List<String> units) {
    int unit = 0;
    for (; value >= step && unit < units.size() - 1; unit++) {
      value /= step;
    }
    return brief(value) + " " + units.get(unit);
  }
}
