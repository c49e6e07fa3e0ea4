package dev.udfbridge.core.value;

import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalTime;
import java.util.List;
import java.util.stream.LongStream;

/** The writers of values that are numbers of a fixed width. None rounds. */
final class NumberWriters {
  private NumberWriters() {}

  private static boolean isSmallInteger(Object value) {
    return ExactNumbers.isPrimitiveInteger(value)
        || (value instanceof BigInteger big && big.bitLength() < Long.SIZE);
  }

  private abstract static class Fixed extends CellWriter {
    final Bytes data = new Bytes();
    final int width;

    Fixed(Slot slot, int width) {
      super(slot);
      this.width = width;
    }

    @Override
    void addFiller() {
      for (int left = width; left > 0; left -= Long.BYTES) {
        data.add(0, Math.min(left, Long.BYTES));
      }
    }

    @Override
    long contentBytes() {
      return data.size();
    }

    @Override
    void truncateContent(int count) {
      data.truncate(count * width);
    }

    @Override
    List<Bytes> buffers() {
      return List.of(data);
    }

    @Override
    void identifyValue(int index, Bytes identity) {
      identity.add(data, index * width, width);
    }
  }

  /** Integers, and the types that count days or parts of a second. */
  static final class Integers extends Fixed {
    private final long min;
    private final long max;

    Integers(Slot slot) {
      super(slot, Cells.width(slot.type()));
      boolean time = slot.type() == Simple.TIME;
      min = time ? 0 : Long.MIN_VALUE >> (Long.SIZE - Byte.SIZE * width);
      max = time ? LocalTime.MAX.toNanoOfDay() : ~min;
    }

    @Override
    public void addLong(long value) {
      if (value < min || value > max) {
        throw outOfRange(value);
      }
      data.add(value, width);
      size++;
    }

    @Override
    void addValue(Object value) {
      if (!isSmallInteger(value)) {
        throw value instanceof BigInteger ? outOfRange(value) : wrongKind(value);
      }
      addLong(((Number) value).longValue());
    }

    private ValueException outOfRange(Object value) {
      String advice =
          switch ((Simple) type()) {
            case TINYINT, SMALLINT, INT -> "Declare a wider type, such as bigint.";
            case BIGINT -> "Declare a wider type, such as decimal(38,0).";
            default -> "Check the value and its unit.";
          };
      return misfit(value, "its range is " + min + " to " + max + ". " + advice);
    }
  }

  static final class Reals extends Fixed {
    Reals(Slot slot) {
      super(slot, Cells.width(slot.type()));
    }

    @Override
    public void addDouble(double value) {
      if (width == Double.BYTES) {
        data.add(Double.doubleToRawLongBits(value), Double.BYTES);
      } else if ((float) value == value || Double.isNaN(value)) {
        data.add(Float.floatToRawIntBits((float) value), Float.BYTES);
      } else {
        throw misfit(value, "it would lose digits. Declare double, or round it to a float first.");
      }
      size++;
    }

    @Override
    void addValue(Object value) {
      if (value instanceof Double || value instanceof Float) {
        addDouble(((Number) value).doubleValue());
      } else if (isSmallInteger(value) || value instanceof BigInteger) {
        Class<?> box = width == Double.BYTES ? Double.class : Float.class;
        Number real = ExactNumbers.convert((Number) value, box);
        if (real == null) {
          throw misfit(value, "it would lose digits. Declare bigint or a decimal.");
        }
        addDouble(real.doubleValue());
      } else {
        throw wrongKind(value);
      }
    }
  }

  static final class Decimals extends Fixed {
    private static final int DIGITS_OF_LONG = 18;
    private static final long[] TENS =
        LongStream.iterate(1, ten -> ten * 10).limit(DIGITS_OF_LONG + 1).toArray();

    private final DataType.Decimal decimal;

    Decimals(Slot slot, DataType.Decimal decimal) {
      super(slot, 2 * Long.BYTES);
      this.decimal = decimal;
    }

    @Override
    void addValue(Object value) {
      BigDecimal number = fitting(value, asDecimal(value));
      int zeros = decimal.scale() - number.scale();
      if (number.precision() <= DIGITS_OF_LONG && zeros <= DIGITS_OF_LONG) {
        long digits = number.scaleByPowerOfTen(number.scale()).longValue();
        data.add(digits * TENS[zeros], Long.BYTES);
        data.add(Math.multiplyHigh(digits, TENS[zeros]), Long.BYTES);
      } else {
        BigInteger unscaled = number.setScale(decimal.scale()).unscaledValue();
        data.add(unscaled.longValue(), Long.BYTES);
        data.add(unscaled.shiftRight(Long.SIZE).longValue(), Long.BYTES);
      }
      size++;
    }

    private BigDecimal asDecimal(Object value) {
      if (value instanceof BigDecimal number) {
        return number;
      } else if (isSmallInteger(value)) {
        return BigDecimal.valueOf(((Number) value).longValue());
      } else if (value instanceof BigInteger big) {
        // Counting the digits of a huge number is slow.
        if (big.bitLength() > Byte.SIZE * width) {
          throw tooLarge(value);
        }
        return new BigDecimal(big);
      }
      throw wrongKind(value);
    }

    // Both checks come before setScale, which would raise ten to the power of any exponent.
    private BigDecimal fitting(Object value, BigDecimal number) {
      if (number.signum() == 0) {
        return BigDecimal.ZERO;
      }
      if ((long) number.precision() - number.scale() > decimal.precision() - decimal.scale()) {
        throw tooLarge(value);
      }
      BigDecimal plain = number.scale() > decimal.scale() ? number.stripTrailingZeros() : number;
      if (plain.scale() > decimal.scale()) {
        throw misfit(
            value,
            "it has more than %d digits after the point. Round it first, or declare a larger scale."
                .formatted(decimal.scale()));
      }
      return plain;
    }

    private ValueException tooLarge(Object value) {
      return misfit(
          value,
          "it has more than %d digits before the point. Declare a type with more."
              .formatted(decimal.precision() - decimal.scale()));
    }
  }
}
