package dev.udfbridge.e2e;

import dev.udfbridge.Pipeline;
import dev.udfbridge.types.Row;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Short ways to write rows and to read results. */
final class Rows {
  private Rows() {}

  /** Unlike {@code List.of}, it takes nulls. */
  static List<Object> row(Object... values) {
    return Arrays.asList(values);
  }

  static List<List<Object>> values(Pipeline pipeline) {
    return pipeline.toList().stream().map(Row::values).toList();
  }

  static List<Object> column(Pipeline pipeline, String name) {
    return pipeline.toList().stream().map(row -> row.get(name)).toList();
  }

  static List<Long> numbers(long from, long until) {
    return LongStream.range(from, until).boxed().toList();
  }
}
