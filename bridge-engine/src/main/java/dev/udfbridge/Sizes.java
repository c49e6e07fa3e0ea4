package dev.udfbridge;

import dev.udfbridge.error.SetupException;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads sizes as Spark and the JVM write them. */
public final class Sizes {
  private static final Pattern SIZE =
      Pattern.compile("([0-9]{1,15}(?:\\.[0-9]{1,9})?) ?(?:([kmgt])i?)?b?");

  private Sizes() {}

  /**
   * The bytes in {@code 512m}, {@code 1.5g} or {@code 64KiB}. Units are powers of 1,024, and a bare
   * number is bytes.
   *
   * @throws SetupException if the text is no size
   */
  public static long parse(String text) {
    Matcher size = SIZE.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (size.matches()) {
      int shift = size.group(2) == null ? 0 : 10 * (1 + "kmgt".indexOf(size.group(2)));
      BigDecimal bytes = new BigDecimal(size.group(1)).multiply(BigDecimal.valueOf(1L << shift));
      if (bytes.toBigInteger().bitLength() < Long.SIZE - 1) {
        return bytes.longValue();
      }
    }
    throw new SetupException(
        "'" + text + "' is no size. Write a number and k, m, g or t, as in 512m or 1.5g.");
  }
}
