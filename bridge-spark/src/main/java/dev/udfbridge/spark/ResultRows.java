package dev.udfbridge.spark;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchView;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatchRow;

/** Shows Spark the rows of Arrow batches, without a copy. A row lasts until the next is sought. */
final class ResultRows implements Iterator<ColumnarBatchRow> {
  private final ArrowReader batches;
  private final Cancellation cancellation;
  private final VectorSchemaRoot root;
  private final ColumnVector[] columns;
  private final ColumnarBatchRow row;
  private int next;
  private int count;
  private boolean ended;

  /** Borrows {@code batches}. */
  ResultRows(ArrowReader batches, Cancellation cancellation) throws IOException {
    this.batches = batches;
    this.cancellation = cancellation;
    root = batches.getVectorSchemaRoot();
    columns = new ColumnVector[root.getFieldVectors().size()];
    row = new ColumnarBatchRow(columns);
  }

  @Override
  public boolean hasNext() {
    while (next == count && !ended) {
      ended = !cancellation.during(batches::loadNextBatch);
      if (!ended) {
        showBatch();
      }
    }
    return !ended;
  }

  private void showBatch() {
    next = 0;
    count = root.getRowCount();
    // The vectors stay the reader's, so this batch is never closed.
    BatchView view = new BatchView(Batch.of(root.getFieldVectors(), count));
    Arrays.setAll(columns, i -> new ResultColumn(root.getVector(i), view.column(i)));
  }

  @Override
  public ColumnarBatchRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    row.rowId = next++;
    return row;
  }
}
