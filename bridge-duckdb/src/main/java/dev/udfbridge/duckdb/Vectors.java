package dev.udfbridge.duckdb;

import static org.apache.arrow.vector.BaseVariableWidthViewVector.ELEMENT_SIZE;
import static org.apache.arrow.vector.BaseVariableWidthViewVector.INLINE_SIZE;

import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseVariableWidthViewVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;

/** Moves values between vectors. */
final class Vectors {
  private Vectors() {}

  /** Gives {@code to} a hold on the buffers of {@code from}. Only their layouts need agree. */
  static void share(FieldVector from, FieldVector to) {
    try (ArrowRecordBatch buffers = new VectorUnloader(alone(from)).getRecordBatch()) {
      new VectorLoader(alone(to)).load(buffers);
    }
  }

  /** Gives {@code to} some of the rows of {@code from}. */
  static void slice(
      FieldVector from, int start, int rows, FieldVector to, BufferAllocator allocator) {
    try (FieldVector slice = from.getField().createVector(allocator)) {
      from.makeTransferPair(slice).splitAndTransfer(start, rows);
      clearViewPadding(slice);
      share(slice, to);
    }
  }

  // The format wants zeros after a short value, but Arrow's slices leave there what memory held.
  private static void clearViewPadding(FieldVector vector) {
    if (vector instanceof BaseVariableWidthViewVector) {
      ArrowBuf views = vector.getDataBuffer();
      for (long row = 0; row < vector.getValueCount(); row++) {
        long end = (row + 1) * ELEMENT_SIZE;
        int unused =
            vector.isNull((int) row)
                ? ELEMENT_SIZE
                : INLINE_SIZE - views.getInt(end - ELEMENT_SIZE);
        if (unused > 0) {
          views.setZero(end - unused, unused);
        }
      }
    }
    vector.getChildrenFromFields().forEach(Vectors::clearViewPadding);
  }

  static VectorSchemaRoot alone(FieldVector vector) {
    return new VectorSchemaRoot(
        List.of(vector.getField()), List.of(vector), vector.getValueCount());
  }
}
