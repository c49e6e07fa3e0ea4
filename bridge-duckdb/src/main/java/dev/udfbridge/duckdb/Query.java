package dev.udfbridge.duckdb;

import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;

/** The SQL that reads one file, and the columns that its result stands for. */
record Query(Path file, List<Field> fields, String sql) {
  Part part(Database database, int batchRows, BufferAllocator allocator) {
    return new Part(file, fields, () -> QueryReader.open(database, sql, batchRows, allocator));
  }
}
