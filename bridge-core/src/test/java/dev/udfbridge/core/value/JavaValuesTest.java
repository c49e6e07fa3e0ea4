package dev.udfbridge.core.value;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.types.DataType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AfterEach;

/** Gives each test an allocator that fails it on a leak. */
abstract class JavaValuesTest {
  final RootAllocator allocator = new RootAllocator();

  @AfterEach
  void closeAllocator() {
    allocator.close();
  }

  static DataType.Struct columns(String ddl) {
    return (DataType.Struct) DataType.parse(ddl);
  }

  BatchSource rows(String ddl, List<?>... rows) {
    return JavaRows.rows(
        Arrays.asList(rows).iterator(), columns(ddl), BatchLimit.DEFAULT, "UTC", allocator);
  }

  /** A batch of one column and one row. */
  Batch cell(String type, Object value) {
    try (BatchSource source = rows("c " + type, Collections.singletonList(value))) {
      return Objects.requireNonNull(source.next());
    }
  }

  /** Sends a value as a type, and reads it as a Java type. */
  Object cross(Object value, String type, Type javaType) {
    try (Batch batch = cell(type, value)) {
      return JavaRows.valueReader(DataType.parse(type), javaType).bind(batch).apply(0);
    }
  }

  static <T> List<T> drain(BatchSource source, DataType.Struct columns, Class<T> type) {
    List<T> all = new ArrayList<>();
    try (source) {
      RowReader<T> reader = JavaRows.reader(columns, type);
      for (Batch next = source.next(); next != null; next = source.next()) {
        try (Batch batch = next) {
          IntStream.range(0, batch.rows()).mapToObj(reader.bind(batch)).forEach(all::add);
        }
      }
    }
    return all;
  }
}
