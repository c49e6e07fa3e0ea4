package dev.udfbridge.duckdb;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Reads Parquet through DuckDB. */
final class ParquetInput {
  private ParquetInput() {}

  static Part part(
      String function, Path file, Database database, ReadOptions options, BufferAllocator allocator)
      throws IOException, SQLException {
    String query = "FROM %s(%s, hive_partitioning = false)".formatted(function, Sql.file(file));
    try (ArrowReader empty = QueryReader.open(database, query + " LIMIT 0", 1, allocator)) {
      return new Part(
          file,
          Fields.messageSchema(empty).getFields(),
          () -> QueryReader.open(database, query, options.batchRows(), allocator));
    }
  }
}
