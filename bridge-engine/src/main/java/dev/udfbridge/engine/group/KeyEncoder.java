package dev.udfbridge.engine.group;

import dev.udfbridge.core.vector.BatchView;
import dev.udfbridge.core.vector.Column;
import dev.udfbridge.core.vector.Interval;
import dev.udfbridge.error.SetupException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Encodes key columns as bytes that compare as their values do in Spark. Equal values get equal
 * bytes whatever their Arrow form, integer width or time unit.
 *
 * <p>NULL is a zero byte, and every other value starts with a higher one. Each value shows where it
 * ends, so values can follow each other and no key is the start of another.
 */
final class KeyEncoder {
  private static final int NULL = 0;
  private static final int PRESENT = 1;
  private static final int END = 0;
  private static final int ESCAPE = 1;

  /**
   * The first byte of the integer 0. It rises with the length of a number, or falls if negative.
   */
  private static final int ZERO = 0x80;

  private static final long ONES = 0x0101010101010101L;
  private static final long NANOS_A_SECOND = 1_000_000_000L;

  private interface Writer {
    /** Writes a value that is not NULL. */
    void write(Column column, int row, Keys out);
  }

  private final int[] columns;
  private final Writer[] writers;

  /** Throws SetupException if a key column has values that cannot be compared. */
  KeyEncoder(List<Field> schema, int[] keys) {
    columns = keys.clone();
    writers = new Writer[keys.length];
    for (int i = 0; i < keys.length; i++) {
      Field field = schema.get(keys[i]);
      writers[i] = writer(field.getType(), field.getChildren(), field.getName());
    }
  }

  /** Replaces the contents of {@code out} with the key of each row. */
  void encode(BatchView batch, Keys out) {
    Column[] values = new Column[columns.length];
    Arrays.setAll(values, i -> batch.column(columns[i]));
    out.clear();
    for (int row = 0, rows = batch.rows(); row < rows; row++) {
      for (int i = 0; i < values.length; i++) {
        write(writers[i], values[i], row, out);
      }
      out.finish();
    }
  }

  private static void write(Writer writer, Column column, int row, Keys out) {
    if (column.isNull(row)) {
      out.putByte(NULL);
    } else {
      writer.write(column, row, out);
    }
  }

  private static Writer writer(ArrowType type, List<Field> children, String name) {
    if (type instanceof ArrowType.ExtensionType extension) {
      return writer(extension.storageType(), children, name);
    }
    List<Writer> nested =
        children.stream().map(child -> writer(child.getType(), child.getChildren(), name)).toList();
    return switch (type.getTypeID()) {
      case Null, Bool -> (column, row, out) -> out.putByte(column.getBoolean(row) ? 2 : 1);
      case Int ->
          ((ArrowType.Int) type).getIsSigned()
              ? (column, row, out) -> integer(column.getLong(row), out)
              : (column, row, out) -> integer(column.getUnsigned(row), 0, out);
      case Decimal -> KeyEncoder::decimal;
      case FloatingPoint -> KeyEncoder::real;
      case Utf8, LargeUtf8, Utf8View, Binary, LargeBinary, BinaryView, FixedSizeBinary ->
          KeyEncoder::bytes;
      case Date -> ticks(((ArrowType.Date) type).getUnit() == DateUnit.DAY ? 1 : 86_400_000, 1);
      case Time -> seconds(((ArrowType.Time) type).getUnit());
      case Timestamp -> seconds(((ArrowType.Timestamp) type).getUnit());
      case Duration -> duration(seconds(((ArrowType.Duration) type).getUnit()));
      case Interval -> KeyEncoder::interval;
      case List, LargeList, FixedSizeList, ListView, LargeListView -> list(nested.get(0));
      case Struct -> struct(nested);
      default ->
          throw new SetupException(
              "Column %s cannot be a key: it holds a %s, and those cannot be compared. Use a column derived from it, such as a sorted array or text."
                  .formatted(name, type.getTypeID().name().toLowerCase(Locale.ROOT)));
    };
  }

  private static void integer(long value, Keys out) {
    integer(value, value >> 63, out);
  }

  /**
   * A byte for the sign and the length, then the bytes that are not a mere extension of the sign.
   */
  private static void integer(long value, long sign, Keys out) {
    int length = 8 - (Long.numberOfLeadingZeros(value ^ sign) >>> 3);
    int first = ZERO + (length ^ (int) sign);
    if (length < 8) {
      out.put(((long) first << 56) | ((value << (56 - 8 * length)) & (-1L >>> 8)), length + 1);
    } else {
      out.putByte(first);
      out.put(value, 8);
    }
  }

  /** The unscaled value, as {@link #integer} would write it. */
  private static void decimal(Column column, int row, Keys out) {
    long address = column.address(row);
    int length = column.width();
    int sign = MemoryUtil.getByte(address + length - 1) >> 7;
    while (length > 0 && MemoryUtil.getByte(address + length - 1) == sign) {
      length--;
    }
    out.putByte(ZERO + (length ^ sign));
    while (length > 0) {
      out.putByte(MemoryUtil.getByte(address + --length));
    }
  }

  private static void real(Column column, int row, Keys out) {
    long raw = column.getLong(row);
    double value =
        switch (column.width()) {
          case 8 -> Double.longBitsToDouble(raw);
          case 4 -> Float.intBitsToFloat((int) raw);
          default -> Float16.toFloat((short) raw);
        };
    // Adding zero turns -0.0 into 0.0, and doubleToLongBits gives one NaN, above infinity.
    long bits = Double.doubleToLongBits(value + 0.0);
    out.putByte(PRESENT);
    out.put(bits ^ ((bits >> 63) | Long.MIN_VALUE), 8);
  }

  /** The bytes, with 0 and 1 escaped so that a zero can end them. */
  private static void bytes(Column column, int row, Keys out) {
    int length = column.length(row);
    long address = column.address(row);
    out.putByte(PRESENT);
    for (int at = 0; at < length; at += 8) {
      int count = Math.min(8, length - at);
      long word = word(address + at, count, at > 0);
      long padded = count == 8 ? word : word | (-1L >>> (8 * count));
      boolean anyBelowTwo = ((padded - 2 * ONES) & ~padded & (ONES << 7)) != 0;
      if (anyBelowTwo) {
        escape(address + at, count, out);
      } else {
        out.put(word, count);
      }
    }
    out.putByte(END);
  }

  /** One to eight bytes at the high end of a word, read without passing the end of their value. */
  private static long word(long address, int count, boolean followsWord) {
    if (count == 8 || followsWord) {
      return Long.reverseBytes(MemoryUtil.getLong(address + count - 8)) << (64 - 8 * count);
    }
    long word;
    if (count >= 4) {
      word = Integer.toUnsignedLong(MemoryUtil.getInt(address));
      word |= Integer.toUnsignedLong(MemoryUtil.getInt(address + count - 4)) << (8 * (count - 4));
    } else {
      word = MemoryUtil.getByte(address) & 0xFF;
      word |= (MemoryUtil.getByte(address + count / 2) & 0xFFL) << (8 * (count / 2));
      word |= (MemoryUtil.getByte(address + count - 1) & 0xFFL) << (8 * (count - 1));
    }
    return Long.reverseBytes(word);
  }

  private static void escape(long address, int count, Keys out) {
    for (int i = 0; i < count; i++) {
      int value = MemoryUtil.getByte(address + i) & 0xFF;
      if (value <= ESCAPE) {
        out.putByte(ESCAPE);
        value++;
      }
      out.putByte(value);
    }
  }

  private static Writer seconds(TimeUnit unit) {
    long perSecond =
        switch (unit) {
          case SECOND -> 1;
          case MILLISECOND -> 1_000;
          case MICROSECOND -> 1_000_000;
          case NANOSECOND -> NANOS_A_SECOND;
        };
    return ticks(perSecond, NANOS_A_SECOND / perSecond);
  }

  /**
   * Whole seconds or days, then the rest in the finest unit, so that no unit overflows or rounds.
   */
  private static Writer ticks(long perWhole, long finestPerTick) {
    return (column, row, out) -> {
      long ticks = column.getLong(row);
      long whole = Math.floorDiv(ticks, perWhole);
      integer(whole, out);
      integer((ticks - whole * perWhole) * finestPerTick, out);
    };
  }

  /** As an interval of no months. */
  private static Writer duration(Writer seconds) {
    return (column, row, out) -> {
      integer(0, out);
      seconds.write(column, row, out);
    };
  }

  private static void interval(Column column, int row, Keys out) {
    Interval interval = Interval.at(column, row);
    integer(interval.months(), out);
    integer(interval.days() * 86_400 + Math.floorDiv(interval.nanos(), NANOS_A_SECOND), out);
    integer(Math.floorMod(interval.nanos(), NANOS_A_SECOND), out);
  }

  private static Writer list(Writer elements) {
    return (column, row, out) -> {
      out.putByte(PRESENT);
      for (int i = column.start(row), end = column.end(row); i < end; i++) {
        out.putByte(PRESENT);
        write(elements, column.child(0), i, out);
      }
      out.putByte(END);
    };
  }

  private static Writer struct(List<Writer> members) {
    return (column, row, out) -> {
      out.putByte(PRESENT);
      for (int i = 0; i < members.size(); i++) {
        write(members.get(i), column.child(i), row, out);
      }
    };
  }
}
