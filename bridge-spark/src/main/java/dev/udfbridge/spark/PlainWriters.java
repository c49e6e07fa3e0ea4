package dev.udfbridge.spark;

import java.util.Set;
import java.util.function.Supplier;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Writers for values that have the same bytes in Spark and in Arrow. Spark's own go through Arrow's
 * setters, which test bounds and reference counts several times for each value.
 */
final class PlainWriters {
  private static final Set<DataType> FIXED =
      Set.of(
          DataTypes.IntegerType,
          DataTypes.LongType,
          DataTypes.FloatType,
          DataTypes.DoubleType,
          DataTypes.DateType,
          DataTypes.TimestampType,
          DataTypes.TimestampNTZType);

  private PlainWriters() {}

  static boolean isFixed(DataType type) {
    return FIXED.contains(type);
  }

  /** A new vector's bits are all clear, so NULL needs no write. */
  private static void setValid(long validity, int index) {
    long address = validity + (index >>> 3);
    MemoryUtil.putByte(address, (byte) (MemoryUtil.getByte(address) | 1 << (index & 7)));
  }

  /** Values of four or eight bytes. */
  static final class Fixed implements ColumnWriter {
    private final BaseFixedWidthVector vector;
    private final Catalyst.Rows rows;
    private final int column;
    private final boolean wide;
    private int capacity;
    private long validity;
    private long values;

    Fixed(BaseFixedWidthVector vector, int expected, Catalyst.Rows rows, int column) {
      this.vector = vector;
      this.rows = rows;
      this.column = column;
      wide = vector.getTypeWidth() == Long.BYTES;
      vector.allocateNew(expected);
    }

    @Override
    public void add(int index) {
      if (index >= capacity) {
        makeRoom(index);
      }
      if (rows.isNull(column)) {
        return;
      }
      setValid(validity, index);
      if (wide) {
        MemoryUtil.putLong(values + (long) Long.BYTES * index, rows.eightBytes(column));
      } else {
        MemoryUtil.putInt(values + (long) Integer.BYTES * index, rows.fourBytes(column));
      }
    }

    private void makeRoom(int index) {
      while (index >= vector.getValueCapacity()) {
        vector.reAlloc();
      }
      capacity = vector.getValueCapacity();
      validity = vector.getValidityBufferAddress();
      values = vector.getDataBufferAddress();
    }

    @Override
    public void finish(int count) {
      vector.setValueCount(count);
    }
  }

  /** Text or binary values. */
  static final class Bytes implements ColumnWriter {
    private final BaseVariableWidthVector vector;
    private final Supplier<@Nullable UTF8String> current;
    private int capacity;
    private long byteCapacity;
    private long validity;
    private long offsets;
    private long values;
    private int end;

    Bytes(
        BaseVariableWidthVector vector,
        int expected,
        long expectedBytes,
        Supplier<@Nullable UTF8String> current) {
      this.vector = vector;
      this.current = current;
      vector.allocateNew(expectedBytes, expected);
    }

    @Override
    public void add(int index) {
      UTF8String value = current.get();
      int next = Math.addExact(end, value == null ? 0 : value.numBytes());
      if (index >= capacity || next > byteCapacity) {
        makeRoom(index, next);
      }
      if (value != null) {
        setValid(validity, index);
        value.writeToMemory(null, values + end);
      }
      end = next;
      MemoryUtil.putInt(offsets + Integer.BYTES * (index + 1L), end);
    }

    private void makeRoom(int index, int bytes) {
      while (index >= vector.getValueCapacity()) {
        vector.reallocValidityAndOffsetBuffers();
      }
      while (bytes > vector.getDataBuffer().capacity()) {
        vector.reallocDataBuffer();
      }
      capacity = vector.getValueCapacity();
      byteCapacity = vector.getDataBuffer().capacity();
      validity = vector.getValidityBufferAddress();
      offsets = vector.getOffsetBufferAddress();
      values = vector.getDataBufferAddress();
    }

    @Override
    public void finish(int count) {
      vector.setLastSet(count - 1);
      vector.setValueCount(count);
    }
  }
}
