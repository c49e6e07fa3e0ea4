package dev.udfbridge.core.value;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.core.vector.BatchSource;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Batches the rows of an iterator, reading at most one row past the batch that it returns. */
final class IteratorSource<T> implements BatchSource {
  private final Columns columns;
  private final Columns.RowEncoder<? super T> encoder;
  private final BatchLimit limit;
  private final BufferAllocator allocator;
  private Iterator<? extends T> rows;
  private List<CellWriter> writers;
  private long firstRow;

  /** Whether {@link #latest} was too large for the last batch, and opens the next. */
  private boolean heldOver;

  private @Nullable T latest;

  IteratorSource(
      Iterator<? extends T> rows,
      Columns columns,
      Columns.RowEncoder<? super T> encoder,
      BatchLimit limit,
      BufferAllocator allocator) {
    this.rows = rows;
    this.columns = columns;
    this.encoder = encoder;
    this.limit = limit;
    this.allocator = allocator;
    writers = columns.newWriters();
  }

  @Override
  public List<Field> schema() {
    return columns.fields();
  }

  @Override
  public @Nullable Batch next() {
    try {
      int count = fill();
      firstRow += count;
      return count == 0 ? null : Cells.finish(writers, count, allocator);
    } finally {
      truncate(0);
    }
  }

  private int fill() {
    int count = 0;
    while (count < limit.rows() && (heldOver || rows.hasNext())) {
      T row = heldOver ? latest : rows.next();
      heldOver = false;
      latest = null;
      encoder.writeAt(firstRow + count, row, writers);
      if (count > 0 && bytes() > limit.bytes()) {
        heldOver = true;
        latest = row;
        truncate(count);
        break;
      }
      count++;
    }
    return count;
  }

  private long bytes() {
    long bytes = 0;
    for (int i = 0; i < writers.size(); i++) {
      bytes += writers.get(i).bytes();
    }
    return bytes;
  }

  private void truncate(int count) {
    writers.forEach(writer -> writer.truncate(count));
  }

  @Override
  public void close() {
    rows = Collections.emptyIterator();
    writers = List.of();
    heldOver = false;
    latest = null;
  }
}
