package dev.udfbridge.arrow;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.value.JavaRows;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.Row;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;

/** Three rows with every kind of buffer, in Java's words and in pyarrow's. */
final class Sample {
  static final String COLUMNS =
      "n long, flag boolean, text string, price decimal(5,2), at timestamp, nothing void,"
          + " items array<int>, tags map<string,double>, point struct<x:tinyint>";
  static final DataType.Struct TYPE = (DataType.Struct) DataType.parse(COLUMNS);
  static final List<Field> FIELDS = ArrowFields.of(TYPE, "UTC");
  static final List<List<Object>> ROWS =
      List.of(
          Arrays.asList(
              Long.MIN_VALUE,
              true,
              "naïve",
              new BigDecimal("-1.50"),
              Instant.ofEpochSecond(1),
              null,
              Arrays.asList(1, null),
              Map.of("a", 0.5),
              point((byte) 7)),
          Collections.nCopies(9, null),
          Arrays.asList(
              2L,
              false,
              "",
              new BigDecimal("999.99"),
              Instant.ofEpochSecond(-1),
              null,
              List.of(),
              Map.of(),
              point(null)));

  /** Defines the same rows as {@code batch}, and inside one struct column as {@code wrapped}. */
  static final String PYTHON =
      """
      import sys
      from decimal import Decimal
      import pyarrow as pa

      batch = pa.record_batch({
          "n": pa.array([-2**63, None, 2]),
          "flag": pa.array([True, None, False]),
          "text": pa.array(["na\\xefve", None, ""]),
          "price": pa.array([Decimal("-1.5"), None, Decimal("999.99")], pa.decimal128(5, 2)),
          "at": pa.array([10**6, None, -10**6], pa.timestamp("us", "UTC")),
          "nothing": pa.nulls(3),
          "items": pa.array([[1, None], None, []], pa.list_(pa.int32())),
          "tags": pa.array([{"a": 0.5}, None, {}], pa.map_(pa.string(), pa.float64())),
          "point": pa.array([{"x": 7}, None, {}], pa.struct({"x": pa.int8()})),
      })
      wrapped = pa.record_batch({"struct": batch.to_struct_array()})

      def write(*batches, **options):
          options = pa.ipc.IpcWriteOptions(**options)
          with pa.ipc.new_stream(sys.stdout.buffer, batches[0].schema, options=options) as stream:
              for each in batches:
                  stream.write_batch(each)
      """;

  private Sample() {}

  private static Row point(Byte x) {
    return Row.of(List.of("x"), Collections.singletonList(x));
  }

  /** The caller closes it. */
  static Batch batch(List<List<Object>> rows, BufferAllocator allocator) {
    try (BatchSource source =
        JavaRows.rows(rows.iterator(), TYPE, BatchLimit.DEFAULT, "UTC", allocator)) {
      return source.next();
    }
  }

  /** Closes {@code batch}. */
  static List<List<Object>> rowsOf(Batch batch) {
    try (batch) {
      IntFunction<Row> rows = JavaRows.reader(TYPE, Row.class).bind(batch);
      return IntStream.range(0, batch.rows()).mapToObj(rows).map(Row::values).toList();
    }
  }
}
