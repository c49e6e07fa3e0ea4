package dev.udfbridge.core.value;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.core.vector.BatchSource;
import java.util.ArrayList;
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
  private final List<CellWriter> varying = new ArrayList<>();

  /** The most that a row adds to the writers that are not {@link #varying}. */
  private long fixedBytes;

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
    for (CellWriter writer : writers) {
      int width = Cells.width(writer.type());
      if (width == 0) {
        varying.add(writer);
      } else {
        fixedBytes += width + 1;
      }
    }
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
      if (count > 0 && isOverLimit(count + 1)) {
        heldOver = true;
        latest = row;
        truncate(count);
        break;
      }
      count++;
    }
    return count;
  }

  // Asking every writer after every row would take as long as writing the row.
  private boolean isOverLimit(int count) {
    long most = fixedBytes * count + bytes(varying);
    return most > limit.bytes() && bytes(writers) > limit.bytes();
  }

  private static long bytes(List<CellWriter> writers) {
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
    varying.clear();
    heldOver = false;
    latest = null;
  }
}
