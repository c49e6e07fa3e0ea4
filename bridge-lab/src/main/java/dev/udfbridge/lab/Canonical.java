package dev.udfbridge.lab;

import java.math.BigDecimal;
import java.math.MathContext;
import org.jspecify.annotations.Nullable;

/**
 * Writes values as text that is the same exactly where they count as equal, whatever their type.
 */
final class Canonical {
  private final MathContext rounding;

  /** Floats are rounded to {@code digits} significant digits; 0 leaves them as they are. */
  Canonical(int digits) {
    rounding = new MathContext(digits);
  }

  boolean rounds() {
    return rounding.getPrecision() > 0;
  }

  String of(@Nullable Object value) {
    return Values.literal(value, this::number);
  }

  private String number(Number number) {
    BigDecimal exact;
    if (number instanceof BigDecimal decimal) {
      exact = decimal;
    } else if (number instanceof Double || number instanceof Float) {
      double real = number.doubleValue();
      if (!Double.isFinite(real)) {
        return Double.toString(real);
      }
      // A fraction by its short spelling, so that the double 0.1 equals the decimal 0.1.
      exact = real == Math.rint(real) ? new BigDecimal(real) : BigDecimal.valueOf(real);
      exact = exact.round(rounding);
    } else {
      exact = BigDecimal.valueOf(number.longValue());
    }
    return exact.stripTrailingZeros().toString();
  }
}
