package dev.udfbridge.spark;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/** Spark's rows as Arrow batches. Each has new vectors, so the engine need not copy them. */
final class RowBatches implements BatchSource {
  private static final int FIRST_SIZE = 1024;

  private final Catalyst.Rows rows;
  private final Layout layout;
  private final List<Field> schema;
  private final Options options;
  private final BufferAllocator allocator;
  private final Cancellation cancellation;

  // The last batch's sizes, which the next one starts with.
  private final long[] expectedBytes;
  private int expectedRows = FIRST_SIZE;

  RowBatches(Catalyst.Rows rows, Layout layout, Pool.Loan loan, Cancellation cancellation) {
    this.rows = rows;
    this.layout = layout;
    this.cancellation = cancellation;
    options = loan.options();
    allocator = loan.bridge().allocator();
    schema = Columns.toArrow(layout.sent(), options.zone()).getFields();
    expectedBytes = new long[schema.size()];
    Arrays.fill(expectedBytes, FIRST_SIZE);
  }

  @Override
  public List<Field> schema() {
    return schema;
  }

  @Override
  public @Nullable Batch next() {
    List<FieldVector> vectors =
        schema.stream().map(field -> field.createVector(allocator)).toList();
    int count = 0;
    try {
      count = cancellation.apart(() -> fill(vectors));
      return count == 0 ? null : Batch.of(vectors, count);
    } finally {
      if (count == 0) {
        vectors.forEach(FieldVector::close);
      }
    }
  }

  /** Spark's size of a row is near enough: the engine cuts the batches that a function sees. */
  private int fill(List<FieldVector> vectors) {
    ColumnWriter[] writers = new ColumnWriter[vectors.size()];
    Arrays.setAll(writers, i -> writer(vectors.get(i), i));
    int count = 0;
    for (long bytes = 0;
        count < options.batchRows() && bytes < options.batchBytes() && rows.next();
        count++) {
      for (ColumnWriter writer : writers) {
        writer.add(count);
      }
      bytes += rows.size();
    }
    for (int i = 0; i < writers.length; i++) {
      writers[i].finish(count);
      if (vectors.get(i) instanceof BaseVariableWidthVector values) {
        expectedBytes[i] = Math.max(FIRST_SIZE, values.sizeOfValueBuffer());
      }
    }
    expectedRows = Math.max(FIRST_SIZE, count);
    return count;
  }

  private ColumnWriter writer(FieldVector vector, int position) {
    int column = layout.sources().get(position);
    if (column == Layout.WHOLE_ROW) {
      return new PlainWriters.Bytes(
          (BaseVariableWidthVector) vector, expectedRows, expectedBytes[position], rows::whole);
    }
    DataType type = layout.table().apply(column).dataType();
    if (type instanceof StringType && vector instanceof BaseVariableWidthVector text) {
      return new PlainWriters.Bytes(
          text, expectedRows, expectedBytes[position], () -> rows.text(column));
    }
    return PlainWriters.isFixed(type) && vector instanceof BaseFixedWidthVector fixed
        ? new PlainWriters.Fixed(fixed, expectedRows, rows, column)
        : rows.writer(vector, column);
  }

  @Override
  public void close() {}
}
