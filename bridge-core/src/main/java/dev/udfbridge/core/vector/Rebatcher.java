package dev.udfbridge.core.vector;

import dev.udfbridge.core.schema.ArrowFields;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Gives batches of exactly the limit's rows, whatever sizes its input has. Only the last is
 * shorter, and those that would pass the limit's bytes. None is empty. It owns its input, and reads
 * no more of it than the next batch needs.
 */
public final class Rebatcher implements BatchSource {
  private final BatchSource input;
  private final RowQueue queue;
  private final RowQueue weighed;
  private final int[] columns;
  private final BatchLimit target;
  private BatchLimit limit;
  private boolean ended;

  public Rebatcher(BatchSource input, BatchLimit limit, BufferAllocator allocator) {
    this(input, limit, new int[0], Long.MAX_VALUE, allocator);
  }

  /**
   * Also keeps some {@code columns} within {@code bytes}. Rows with half as many in those columns
   * make a batch as they are, which spares copying them together with the next.
   */
  public Rebatcher(
      BatchSource input, BatchLimit limit, int[] columns, long bytes, BufferAllocator allocator) {
    this.input = input;
    this.limit = limit;
    this.columns = columns.clone();
    target = new BatchLimit(Integer.MAX_VALUE, bytes);
    queue = new RowQueue(input.schema(), allocator);
    weighed = new RowQueue(ArrowFields.select(input.schema(), columns), allocator);
  }

  /** Changes the limit from the next batch on. */
  public void limit(BatchLimit limit) {
    this.limit = limit;
  }

  @Override
  public List<Field> schema() {
    return input.schema();
  }

  @Override
  public @Nullable Batch next() {
    while (!ended && !queue.fills(limit) && weighed.bytes() < target.bytes() / 2) {
      try (Batch batch = input.next()) {
        if (batch == null) {
          ended = true;
        } else {
          add(batch);
        }
      }
    }
    if (queue.rows() == 0) {
      return null;
    }
    int rows = weighed.fit(target.withRows(queue.fit(limit)));
    weighed.drop(rows);
    return queue.take(rows);
  }

  private void add(Batch batch) {
    queue.add(batch);
    try (Batch chosen = batch.select(columns)) {
      weighed.add(chosen);
    }
  }

  @Override
  public void close() {
    ended = true;
    queue.close();
    weighed.close();
    input.close();
  }
}
