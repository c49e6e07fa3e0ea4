package dev.udfbridge.core.value;

import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** Changes a number's class only where that keeps its value. */
public final class ExactNumbers {
  /** More digits than any double has before its point. */
  private static final int MAX_DIGITS = 400;

  private ExactNumbers() {}

  /**
   * The number as a box of a primitive, a BigInteger or a BigDecimal, or null if that would change
   * it. Between a decimal and a float, equal means that the float prints as those digits.
   */
  public static @Nullable Number convert(Number value, Class<?> target) {
    if (value.getClass() == target) {
      return value;
    } else if (target == Double.class || target == Float.class) {
      return toReal(value, target == Float.class);
    } else if (isPrimitiveInteger(value) && target != BigDecimal.class) {
      return toInteger(value.longValue(), target);
    } else if (isReal(value) && !Double.isFinite(value.doubleValue())) {
      return null;
    } else if (target == BigDecimal.class) {
      return digits(value);
    }
    BigInteger whole = whole(isReal(value) ? new BigDecimal(value.doubleValue()) : digits(value));
    if (whole == null || target == BigInteger.class) {
      return whole;
    }
    return whole.bitLength() < Long.SIZE ? toInteger(whole.longValue(), target) : null;
  }

  static boolean isPrimitiveInteger(Object value) {
    return value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte;
  }

  private static boolean isReal(Number value) {
    return value instanceof Double || value instanceof Float;
  }

  private static BigDecimal digits(Number value) {
    if (value instanceof BigInteger big) {
      return new BigDecimal(big);
    }
    return value instanceof BigDecimal decimal ? decimal : new BigDecimal(value.toString());
  }

  private static @Nullable BigInteger whole(BigDecimal value) {
    BigDecimal plain = value.stripTrailingZeros();
    return plain.scale() > 0 || plain.scale() < -MAX_DIGITS ? null : plain.toBigInteger();
  }

  private static @Nullable Number toInteger(long value, Class<?> target) {
    if (target == Long.class) {
      return value;
    } else if (target == Integer.class && value == (int) value) {
      return (int) value;
    } else if (target == Short.class && value == (short) value) {
      return (short) value;
    } else if (target == Byte.class && value == (byte) value) {
      return (byte) value;
    }
    return target == BigInteger.class ? BigInteger.valueOf(value) : null;
  }

  private static @Nullable Number toReal(Number value, boolean single) {
    Number near = single ? (Number) value.floatValue() : (Number) value.doubleValue();
    double real = near.doubleValue();
    boolean same;
    if (isReal(value)) {
      same = Double.compare(real, value.doubleValue()) == 0;
    } else if (isPrimitiveInteger(value)) {
      // The cast to long saturates, so 2^63 would pass for Long.MAX_VALUE.
      same = real != 0x1p63 && (long) real == value.longValue();
    } else {
      same =
          Double.isFinite(real)
              && (new BigDecimal(real).compareTo(digits(value)) == 0
                  || (value instanceof BigDecimal decimal && digits(near).compareTo(decimal) == 0));
    }
    return same ? near : null;
  }
}
