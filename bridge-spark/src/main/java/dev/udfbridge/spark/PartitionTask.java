package dev.udfbridge.spark;

import dev.udfbridge.Pipeline;
import dev.udfbridge.core.vector.ArrowSources;
import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatchRow;
import org.apache.spark.util.TaskCompletionListener;

/**
 * What runs on an executor: one pipeline over one partition. All that it opens is closed when the
 * task ends, be that by success, failure, a kill, or a reader who has seen enough.
 *
 * @param nested as {@link Partitions#nested}
 * @param result the engine's columns, as the driver has promised them to Spark
 */
record PartitionTask(Work work, boolean nested, StructType result, Options options, Bill bill)
    implements Serializable {

  /** Whether the first column of each result is its input row, as {@link Layout} packs it. */
  boolean isPacked() {
    return work.tables().get(0).isPacked();
  }

  Iterator<ColumnarBatchRow> run(Catalyst.Rows rows) {
    if (rows.isEmpty()) {
      return Collections.emptyIterator();
    }
    Cancellation cancellation = new Cancellation();
    TaskContext.get().addTaskInterruptListener(cancellation);
    return cancellation.during(() -> new ResultRows(start(rows, cancellation), cancellation));
  }

  private ArrowReader start(Catalyst.Rows rows, Cancellation cancellation) throws IOException {
    Pool.Loan loan = untilTaskEnds(Pool.borrow(options));
    Pipeline pipeline =
        work.pipeline(loan, inputs(rows, loan, cancellation))
            .partitionsFrom(TaskContext.get().partitionId())
            .onFinish(bill::add);
    ArrowReader batches = untilTaskEnds(pipeline.toArrow());
    check(work.columns(batches.getVectorSchemaRoot().getSchema()));
    return batches;
  }

  private List<Pipeline> inputs(Catalyst.Rows rows, Pool.Loan loan, Cancellation cancellation) {
    BufferAllocator allocator = loan.bridge().allocator();
    List<Pipeline> inputs = new ArrayList<>();
    for (Layout layout : work.tables()) {
      Catalyst.Rows own = nested ? rows.table(inputs.size(), layout.table()) : rows;
      var batches = new RowBatches(own, layout, loan, cancellation);
      ArrowReader reader = untilTaskEnds(ArrowSources.reader(batches, allocator));
      if (inputs.size() + 1 < work.tables().size()) {
        reader = untilTaskEnds(untilTaskEnds(new Spool()).replay(reader, allocator));
      }
      inputs.add(loan.bridge().from(reader));
    }
    return inputs;
  }

  private void check(StructType actual) {
    if (!actual.equals(result)) {
      throw new SetupException(
          "The function gives (%s) on the driver, but (%s) on an executor. Declare its type with Udf.returns."
              .formatted(show(result), show(actual)));
    }
  }

  private String show(StructType columns) {
    return Stream.of(columns.fields())
        .skip(isPacked() ? 1 : 0)
        .map(StructField::toDDL)
        .collect(Collectors.joining(", "));
  }

  /** Spark calls its listeners last to first. */
  private static <T extends AutoCloseable> T untilTaskEnds(T resource) {
    TaskCompletionListener close = context -> AutoCloseables.closeNoChecked(resource);
    TaskContext.get().addTaskCompletionListener(close);
    return resource;
  }
}
