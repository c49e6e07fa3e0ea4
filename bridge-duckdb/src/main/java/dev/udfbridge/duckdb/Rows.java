package dev.udfbridge.duckdb;

import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.error.CancelledException;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * A borrowed reader, as the writers see it. It throws no {@link IOException}, so any that a writer
 * throws is about the output.
 */
record Rows(ArrowReader reader) {
  VectorSchemaRoot batch() {
    try {
      return reader.getVectorSchemaRoot();
    } catch (IOException e) {
      throw Failures.unreadable("the rows", e);
    }
  }

  List<String> names() {
    return ColumnNames.of(batch().getSchema().getFields());
  }

  boolean next() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancelledException("Interrupted while writing the result.");
    }
    try {
      return reader.loadNextBatch();
    } catch (IOException e) {
      throw Failures.unreadable("the rows", e);
    }
  }
}
