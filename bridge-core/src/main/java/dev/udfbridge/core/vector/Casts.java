package dev.udfbridge.core.vector;

import dev.udfbridge.error.ValueException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.util.DecimalUtility;
import org.jspecify.annotations.Nullable;

/** The exact conversions of fixed-width values to their canonical form. */
final class Casts {
  private static final long MICROS_A_DAY = 86_400_000_000L;
  private static final long MILLIS_A_DAY = 86_400_000L;

  private interface Cast {
    /** Throws {@link Misfit}, or ArithmeticException on overflow. */
    long apply(Column column, int row);
  }

  private interface Describer {
    String describe(Column column, int row);
  }

  /** Says what is wrong with a value. It has no stack trace, as a NULL may well hide the value. */
  private static final class Misfit extends RuntimeException {
    Misfit(String problem) {
      super(problem, null, false, false);
    }
  }

  private Casts() {}

  /** The conversion for a type in the column {@code name}, or null if it needs none. */
  static @Nullable Conversion of(ArrowType type, String name) {
    if (type instanceof ArrowType.Int integer && !integer.getIsSigned()) {
      return integer.getBitWidth() == 64
          ? Casts::unsignedToDecimal
          : cast(name, integer.getBitWidth() / 4, Column::getUnsigned, number(type));
    } else if (type instanceof ArrowType.FloatingPoint real
        && real.getPrecision() == FloatingPointPrecision.HALF) {
      return cast(name, 4, Casts::halfToFloat, number(type));
    } else if (type instanceof ArrowType.Decimal decimal && decimal.getBitWidth() == 256) {
      return narrowDecimal(name, decimal);
    } else if (type instanceof ArrowType.Date date && date.getUnit() == DateUnit.MILLISECOND) {
      return cast(name, 4, Casts::millisToDays, number(type));
    } else if (type instanceof ArrowType.Time time) {
      Cast micros = toMicros(time.getUnit());
      return cast(name, 8, (column, row) -> timeOfDay(micros.apply(column, row)), number(type));
    } else if (type instanceof ArrowType.Timestamp stamp
        && stamp.getUnit() != TimeUnit.MICROSECOND) {
      boolean nanos = stamp.getUnit() == TimeUnit.NANOSECOND;
      return cast(name, 8, toMicros(stamp.getUnit()), nanos ? instant(stamp) : number(type));
    } else if (type instanceof ArrowType.Duration span && span.getUnit() != TimeUnit.MICROSECOND) {
      return cast(name, 8, toMicros(span.getUnit()), number(type));
    } else if (type instanceof ArrowType.Interval) {
      return cast(
          name, 8, Casts::intervalToMicros, (column, row) -> Interval.at(column, row).toString());
    }
    return null;
  }

  private static Conversion cast(String name, int width, Cast cast, Describer describer) {
    return (column, rowOf, scratch) -> {
      ArrowBuf values = scratch.zeros((long) column.rows * width);
      long to = values.memoryAddress();
      boolean nulls = column.hasNulls();
      for (int row = 0; row < column.rows; row++) {
        try {
          if (!nulls || !column.isNull(row)) {
            Memory.put(to, row, width, cast.apply(column, row));
          }
        } catch (Misfit | ArithmeticException e) {
          refuse(name, rowOf.applyAsInt(row), describer.describe(column, row), e);
        }
      }
      return fixed(column, width, values);
    };
  }

  /** Fails, unless the value is in no row because a NULL hides it. */
  private static void refuse(String name, int row, String value, RuntimeException why) {
    if (row >= 0) {
      String problem =
          why instanceof Misfit
              ? why.getMessage()
              : "is out of range. Filter it out, or cast the column to text.";
      throw new ValueException(row, "Column %s holds %s, which %s".formatted(name, value, problem));
    }
  }

  private static Column fixed(Column column, int width, ArrowBuf values) {
    return new Column(
        Layout.FIXED, width, column.rows, column.validity, List.of(values), List.of());
  }

  private static Cast toMicros(TimeUnit unit) {
    return switch (unit) {
      case SECOND -> (column, row) -> Math.multiplyExact(column.getLong(row), 1_000_000L);
      case MILLISECOND -> (column, row) -> Math.multiplyExact(column.getLong(row), 1_000L);
      case MICROSECOND -> Column::getLong;
      case NANOSECOND -> (column, row) -> nanosToMicros(column.getLong(row));
    };
  }

  private static long nanosToMicros(long nanos) {
    if (nanos % 1_000 != 0) {
      throw new Misfit(
          "has digits below a microsecond that Python cannot hold. Round the column to"
              + " microseconds, or cast it to bigint.");
    }
    return nanos / 1_000;
  }

  private static long timeOfDay(long micros) {
    if (micros < 0 || micros >= MICROS_A_DAY) {
      throw new Misfit("is not within a day. Filter it out, or cast the column to text.");
    }
    return micros * 1_000;
  }

  private static long millisToDays(Column column, int row) {
    long millis = column.getLong(row);
    if (millis % MILLIS_A_DAY != 0) {
      throw new Misfit("is not a whole day. Cast the column to timestamp.");
    }
    return Math.toIntExact(millis / MILLIS_A_DAY);
  }

  private static long halfToFloat(Column column, int row) {
    return Float.floatToRawIntBits(Float16.toFloat((short) column.getLong(row)));
  }

  private static long intervalToMicros(Column column, int row) {
    Interval interval = Interval.at(column, row);
    if (interval.months() != 0) {
      throw new Misfit("has months, and they have no fixed length. Express it in days first.");
    }
    return Math.addExact(
        Math.multiplyExact(interval.days(), MICROS_A_DAY), nanosToMicros(interval.nanos()));
  }

  private static Column unsignedToDecimal(Column column, IntUnaryOperator rowOf, Scratch scratch) {
    ArrowBuf values = scratch.zeros(16L * column.rows);
    for (int row = 0; row < column.rows; row++) {
      Memory.put(values.memoryAddress(), 2L * row, 8, column.getLong(row));
    }
    return fixed(column, 16, values);
  }

  private static Conversion narrowDecimal(String name, ArrowType.Decimal type) {
    return (column, rowOf, scratch) -> {
      ArrowBuf values = scratch.allocate(16L * column.rows);
      for (int row = 0; row < column.rows; row++) {
        long from = column.address(row);
        long sign = Memory.get(from, 1, 8) >> 63;
        boolean fits = Memory.get(from, 2, 8) == sign && Memory.get(from, 3, 8) == sign;
        if (!fits && !column.isNull(row)) {
          BigDecimal value =
              DecimalUtility.getBigDecimalFromArrowBuf(
                  column.buffers.get(0), row, type.getScale(), 32);
          refuse(name, rowOf.applyAsInt(row), value.toPlainString(), new ArithmeticException());
        }
        Memory.copy(from, values.memoryAddress() + 16L * row, 16);
      }
      return fixed(column, 16, values);
    };
  }

  private static Describer number(ArrowType type) {
    return (column, row) -> column.getLong(row) + " as " + type;
  }

  private static Describer instant(ArrowType.Timestamp type) {
    return (column, row) -> {
      Instant instant = Instant.ofEpochSecond(0, column.getLong(row));
      return type.getTimezone() == null
          ? LocalDateTime.ofInstant(instant, ZoneOffset.UTC).toString()
          : instant.toString();
    };
  }
}
