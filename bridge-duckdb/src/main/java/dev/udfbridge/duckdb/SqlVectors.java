package dev.udfbridge.duckdb;

import dev.udfbridge.core.value.CellReader;
import dev.udfbridge.core.value.Cells;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.pojo.Field;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/**
 * Copies whole columns between DuckDB's memory and Arrow's.
 *
 * <p>The driver's own methods take a lock for each value, and call into C for each text. This reads
 * the buffers behind them, whose layout is that of DuckDB's C API: values side by side, and
 * validity bits as Arrow has them. A driver that keeps no such buffers is served value by value.
 */
final class SqlVectors {
  // A duckdb_string_t: a length, then the text itself if short, else a prefix and a pointer.
  private static final int TEXT_BYTES = 16;
  private static final int INLINE_AT = 4;
  private static final int MOST_INLINE = 12;
  private static final int POINTER_AT = 8;

  /** Null if this driver or this machine does not allow it. */
  static final @Nullable SqlVectors OF_DRIVER = find();

  private final VarHandle readData = buffer(DuckDBReadableVector.class, "data");
  private final VarHandle readValidity = buffer(DuckDBReadableVector.class, "validity");
  private final VarHandle writeData = buffer(DuckDBWritableVector.class, "data");
  private final VarHandle writeValidity = buffer(DuckDBWritableVector.class, "validity");

  private SqlVectors() throws ReflectiveOperationException {}

  private static @Nullable SqlVectors find() {
    try {
      return ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN ? new SqlVectors() : null;
    } catch (ReflectiveOperationException anotherDriver) {
      return null;
    }
  }

  private static VarHandle buffer(Class<?> owner, String name) throws ReflectiveOperationException {
    return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
        .findVarHandle(owner, name, ByteBuffer.class);
  }

  /** A lane of integers or doubles, as a vector of such a field. The caller closes it. */
  FieldVector readNumbers(DuckDBReadableVector lane, Field field, BufferAllocator allocator) {
    int rows = (int) lane.rowCount();
    try (ArrowBuf valid = validity(lane, allocator);
        ArrowBuf values = allocator.buffer((long) Long.BYTES * rows)) {
      values.setBytes(0, (ByteBuffer) readData.get(lane), 0, Long.BYTES * rows);
      // Under a NULL lies whatever an earlier chunk left there.
      for (int first = 0; first < rows; first += Long.SIZE) {
        for (long nulls = ~valid.getLong(first / 8) & mask(rows - first);
            nulls != 0;
            nulls &= nulls - 1) {
          values.setLong((long) Long.BYTES * (first + Long.numberOfTrailingZeros(nulls)), 0);
        }
      }
      return load(field, rows, List.of(valid, values), allocator);
    }
  }

  /** A lane of texts as a vector, which the caller closes. Null if they are too long for one. */
  @Nullable FieldVector readTexts(
      DuckDBReadableVector lane, Field field, BufferAllocator allocator) {
    int rows = (int) lane.rowCount();
    long texts = address((ByteBuffer) readData.get(lane), TEXT_BYTES * rows);
    try (ArrowBuf valid = validity(lane, allocator);
        ArrowBuf offsets = allocator.buffer(Integer.BYTES * (rows + 1L))) {
      long bytes = fillOffsets(texts, valid.memoryAddress(), offsets.memoryAddress(), rows);
      if (bytes > Integer.MAX_VALUE) {
        return null;
      }
      try (ArrowBuf data = allocator.buffer(bytes)) {
        fillBytes(texts, offsets.memoryAddress(), data.memoryAddress(), rows);
        return load(field, rows, List.of(valid, offsets, data), allocator);
      }
    }
  }

  private static long fillOffsets(long texts, long valid, long offsets, int rows) {
    long end = 0;
    MemoryUtil.putInt(offsets, 0);
    for (long row = 0; row < rows; row++) {
      if ((MemoryUtil.getByte(valid + (row >> 3)) >> (row & 7) & 1) != 0) {
        end += Integer.toUnsignedLong(MemoryUtil.getInt(texts + TEXT_BYTES * row));
      }
      MemoryUtil.putInt(offsets + Integer.BYTES * (row + 1), (int) end);
    }
    return end;
  }

  private static void fillBytes(long texts, long offsets, long data, int rows) {
    int start = 0;
    for (long row = 0; row < rows; row++) {
      int end = MemoryUtil.getInt(offsets + Integer.BYTES * (row + 1));
      long text = texts + TEXT_BYTES * row;
      long from =
          end - start <= MOST_INLINE ? text + INLINE_AT : MemoryUtil.getLong(text + POINTER_AT);
      MemoryUtil.copyMemory(from, data + start, end - start);
      start = end;
    }
  }

  /** In whole words, with no bit set past the last row. */
  private ArrowBuf validity(DuckDBReadableVector lane, BufferAllocator allocator) {
    int rows = (int) lane.rowCount();
    ByteBuffer bits = (ByteBuffer) readValidity.get(lane);
    ArrowBuf valid = allocator.buffer((rows + 63L) / 64 * Long.BYTES);
    for (int first = 0; first < rows; first += Long.SIZE) {
      valid.setLong(first / 8, (bits == null ? -1 : bits.getLong(first / 8)) & mask(rows - first));
    }
    return valid;
  }

  private static long mask(int bits) {
    return bits >= Long.SIZE ? -1 : (1L << bits) - 1;
  }

  private static long address(ByteBuffer buffer, int bytes) {
    return MemoryUtil.getByteBufferAddress(buffer.slice(0, bytes));
  }

  private static FieldVector load(
      Field field, int rows, List<ArrowBuf> buffers, BufferAllocator allocator) {
    FieldVector vector = field.createVector(allocator);
    int nulls = BitVectorHelper.getNullCount(buffers.get(0), rows);
    vector.loadFieldBuffers(new ArrowFieldNode(rows, nulls), buffers);
    return vector;
  }

  /** Writes results into a lane of integers or doubles. False if they are of no such type. */
  boolean writeNumbers(FieldVector results, DataType type, DuckDBWritableVector lane) {
    int rows = (int) lane.rowCount();
    ByteBuffer data = (ByteBuffer) writeData.get(lane);
    if (!(type instanceof Simple simple)) {
      return false;
    }
    switch (simple) {
      case BIGINT, DOUBLE, TIMESTAMP, TIMESTAMP_NTZ ->
          results.getDataBuffer().getBytes(0, data.slice(0, Long.BYTES * rows));
      case BOOLEAN, TINYINT, SMALLINT, INT, DATE, FLOAT ->
          widen(Cells.reader(results, type), rows, data);
      default -> {
        return false;
      }
    }
    ByteBuffer bits = (ByteBuffer) writeValidity.get(lane);
    results.getValidityBuffer().getBytes(0, bits.slice(0, (rows + 7) / 8));
    return true;
  }

  private static void widen(CellReader column, int rows, ByteBuffer data) {
    for (int row = 0; row < rows; row++) {
      if (column.type() == Simple.FLOAT) {
        data.putDouble(Long.BYTES * row, column.getDouble(row));
      } else if (column.type() == Simple.BOOLEAN) {
        data.putLong(Long.BYTES * row, column.getBoolean(row) ? 1 : 0);
      } else {
        data.putLong(Long.BYTES * row, column.getLong(row));
      }
    }
  }
}
