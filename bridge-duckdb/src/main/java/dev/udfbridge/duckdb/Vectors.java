package dev.udfbridge.duckdb;

import java.util.List;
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

  private static VectorSchemaRoot alone(FieldVector vector) {
    return new VectorSchemaRoot(
        List.of(vector.getField()), List.of(vector), vector.getValueCount());
  }
}
