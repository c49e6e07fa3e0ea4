package dev.udfbridge.pickle;

import dev.udfbridge.core.value.CellWriter;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;

/**
 * Fits Python's numbers and booleans to a declared type, for the stock worker, which sends whatever
 * a function returned. What has no rule here is left for the writer to take or refuse.
 */
final class Coercions {
  private Coercions() {}

  static Object toRaw(Object value, CellWriter out) {
    if (out.type() instanceof DataType.Decimal decimal) {
      return toDecimal(value, decimal.scale());
    } else if (!(out.type() instanceof Simple)) {
      return value;
    }
    return switch ((Simple) out.type()) {
      case TINYINT, SMALLINT, INT, BIGINT -> toInteger(value, out);
      case FLOAT, DOUBLE -> toReal(value, out);
      case BOOLEAN -> value instanceof Long bit && bit >>> 1 == 0 ? (Object) (bit == 1) : value;
      case STRING -> toText(value);
      default -> value;
    };
  }

  private static Object toInteger(Object value, CellWriter out) {
    if (value instanceof Boolean truth) {
      return truth ? 1L : 0L;
    } else if (!(value instanceof Double)) {
      return value;
    }
    double real = (Double) value;
    if (real != Math.rint(real)) {
      throw out.misfit(value, "it is no whole number. Round it, or declare double.");
    } else if (Math.abs(real) > 0x1p53) {
      throw out.misfit(value, "a float past 2^53 has probably lost digits. Compute with ints.");
    }
    return (long) real;
  }

  private static Object toReal(Object value, CellWriter out) {
    boolean single = out.type() == Simple.FLOAT;
    boolean integer = value instanceof Long || value instanceof BigInteger;
    if (!(value instanceof Number number) || (integer && !single)) {
      return value;
    }
    double near = single ? number.floatValue() : number.doubleValue();
    if (Double.isInfinite(near) && !(value instanceof Double real && real.isInfinite())) {
      throw out.misfit(value, "it is out of range. Declare a wider type, or scale it down.");
    }
    return near;
  }

  private static Object toDecimal(Object value, int scale) {
    Object number = value instanceof Double real && Double.isFinite(real) ? shortest(real) : value;
    if (!(number instanceof BigDecimal exact) || exact.scale() <= scale) {
      return number;
    }
    // setScale would raise ten to the power of the exponent, however small the number is.
    boolean vanishes = (long) exact.scale() - exact.precision() > scale;
    return vanishes ? BigDecimal.ZERO : exact.setScale(scale, RoundingMode.HALF_UP);
  }

  // Before Java 19, Double.toString does not always give the shortest digits, as Python does.
  private static BigDecimal shortest(double real) {
    BigDecimal exact = new BigDecimal(real);
    for (int digits = Math.abs(real) < Double.MIN_NORMAL ? 1 : 15; ; digits++) {
      BigDecimal rounded = exact.round(new MathContext(digits, RoundingMode.HALF_EVEN));
      if (rounded.doubleValue() == real) {
        return rounded;
      }
    }
  }

  private static Object toText(Object value) {
    if (value instanceof Double real) {
      return repr(real);
    }
    return value instanceof Number || value instanceof Boolean ? value.toString() : value;
  }

  /** A float as Python prints it. */
  private static String repr(double real) {
    if (!Double.isFinite(real)) {
      return Double.isNaN(real) ? "nan" : real > 0 ? "inf" : "-inf";
    } else if (real == 0) {
      return Double.toString(real);
    }
    BigDecimal digits = shortest(real).stripTrailingZeros();
    int exponent = digits.precision() - digits.scale() - 1;
    if (exponent >= -4 && exponent < 16) {
      return digits.setScale(Math.max(1, digits.scale())).toPlainString();
    }
    String mantissa = digits.scaleByPowerOfTen(-exponent).toPlainString();
    return mantissa + String.format(Locale.ROOT, "e%+03d", exponent);
  }
}
