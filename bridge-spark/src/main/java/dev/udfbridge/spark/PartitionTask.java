package dev.udfbridge.spark;

import dev.udfbridge.Pipeline;
import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatchRow;
import org.apache.spark.util.TaskCompletionListener;

/**
 * What runs on an executor: one pipeline over one partition. All that it opens is closed when the
 * task ends, be that by success, failure, a kill, or a reader who has seen enough.
 *
 * @param nested as {@link Partitions#nested}
 * @param result the columns that the driver has promised Spark
 */
record PartitionTask(Work work, boolean nested, StructType result, Options options, Bill bill)
    implements MapPartitionsFunction<InternalRow, ColumnarBatchRow>, Serializable {

  @Override
  public Iterator<ColumnarBatchRow> call(Iterator<InternalRow> rows) {
    if (!rows.hasNext()) {
      return Collections.emptyIterator();
    }
    Cancellation cancellation = new Cancellation();
    TaskContext.get().addTaskInterruptListener(cancellation);
    return cancellation.during(() -> new ResultRows(start(rows), cancellation));
  }

  private ArrowReader start(Iterator<InternalRow> rows) throws IOException {
    Pool.Loan loan = untilTaskEnds(Pool.borrow(options));
    Pipeline pipeline = work.pipeline(loan, inputs(rows, loan)).onFinish(bill::add);
    ArrowReader batches = untilTaskEnds(pipeline.toArrow());
    check(Columns.toSpark(batches.getVectorSchemaRoot().getSchema(), work.tables().get(0)));
    return batches;
  }

  private List<ArrowReader> inputs(Iterator<InternalRow> rows, Pool.Loan loan) {
    NestedRows parts = new NestedRows(rows);
    List<ArrowReader> inputs = new ArrayList<>();
    for (int table = 0; table < work.tables().size(); table++) {
      Iterator<InternalRow> own =
          nested ? parts.table(table, work.tables().get(table).size()) : rows;
      ArrowReader reader = untilTaskEnds(work.reader(table, own, loan));
      if (table + 1 < work.tables().size()) {
        reader = untilTaskEnds(new Spool()).replay(reader, loan.bridge().allocator());
      }
      inputs.add(untilTaskEnds(reader));
    }
    return inputs;
  }

  private void check(StructType actual) {
    if (!actual.equals(result)) {
      throw new SetupException(
          "The function gives (%s) on the driver, but (%s) on an executor. Declare its type with Udf.returns."
              .formatted(result.toDDL(), actual.toDDL()));
    }
  }

  /** Spark calls its listeners last to first. */
  private static <T extends AutoCloseable> T untilTaskEnds(T resource) {
    TaskCompletionListener close = context -> AutoCloseables.closeNoChecked(resource);
    TaskContext.get().addTaskCompletionListener(close);
    return resource;
  }
}
