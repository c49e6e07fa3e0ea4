package dev.udfbridge.duckdb;

import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.error.CancelledException;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.util.DictionaryUtility;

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

  Set<Long> dictionaryIds() {
    Set<Long> ids = new HashSet<>();
    for (Field field : batch().getSchema().getFields()) {
      DictionaryUtility.toMessageFormat(field, reader, ids);
    }
    return ids;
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
