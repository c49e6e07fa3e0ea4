package dev.udfbridge.engine.plan;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.core.vector.Gather;
import dev.udfbridge.core.vector.MappedSource;
import dev.udfbridge.core.vector.Spans;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.types.pojo.Field;

/** The few steps that need no Python. Joins, expressions and sorting belong to a query engine. */
public final class Operators {
  private Operators() {}

  /** These columns of the input, in this order. */
  public static Node project(Node input, int[] columns) {
    if (Arrays.equals(columns, IntStream.range(0, input.schema().size()).toArray())) {
      return input;
    }
    List<Field> schema = ArrowFields.select(input.schema(), columns);
    return new Node(
        "Project",
        ColumnNames.of(schema).toString(),
        schema,
        List.of(input),
        (inputs, job) -> new MappedSource(inputs.get(0), schema, batch -> batch.select(columns)));
  }

  /** The rows whose last column is true, without that column. NULL counts as false. */
  public static Node filter(Node input) {
    int last = input.schema().size() - 1;
    List<Field> schema = input.schema().subList(0, last);
    return new Node(
        "Filter",
        input.names().get(last),
        schema,
        List.of(input),
        (inputs, job) ->
            new MappedSource(inputs.get(0), schema, batch -> keep(batch, schema, job.allocator())));
  }

  private static Batch keep(Batch batch, List<Field> schema, BufferAllocator allocator) {
    BitVector flags = (BitVector) batch.vector(schema.size());
    Spans kept = new Spans();
    for (int row = 0; row < batch.rows(); row++) {
      if (!flags.isNull(row) && flags.get(row) == 1) {
        kept.add(0, row, 1);
      }
    }
    try (Batch columns = batch.leftmost(schema.size())) {
      return Gather.copy(schema, List.of(columns), kept, allocator);
    }
  }

  /** One batch of rows that have no columns. */
  public static BatchSource emptyRows(int count) {
    Queue<Batch> left = new ArrayDeque<>(List.of(Batch.of(List.of(), count)));
    return BatchSource.of(List.of(), left::poll, () -> {});
  }
}
