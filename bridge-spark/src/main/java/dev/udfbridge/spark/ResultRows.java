package dev.udfbridge.spark;

import java.io.IOException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatchRow;

/** Shows Spark the rows of Arrow batches, without a copy. A row lasts until the next is sought. */
final class ResultRows implements Iterator<ColumnarBatchRow> {
  private final ArrowReader batches;
  private final Cancellation cancellation;
  private final VectorSchemaRoot root;
  private final ColumnarBatchRow row;
  private int next;
  private int count;
  private boolean ended;

  /** Borrows {@code batches}. */
  ResultRows(ArrowReader batches, Cancellation cancellation) throws IOException {
    this.batches = batches;
    this.cancellation = cancellation;
    root = batches.getVectorSchemaRoot();
    row =
        new ColumnarBatchRow(
            root.getFieldVectors().stream()
                .map(ArrowColumnVector::new)
                .toArray(ColumnVector[]::new));
  }

  @Override
  public boolean hasNext() {
    while (next == count && !ended) {
      ended = !cancellation.during(batches::loadNextBatch);
      count = ended ? 0 : root.getRowCount();
      next = 0;
    }
    return !ended;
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
