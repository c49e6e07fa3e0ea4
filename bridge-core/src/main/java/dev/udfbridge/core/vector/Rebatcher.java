package dev.udfbridge.core.vector;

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
  private BatchLimit limit;
  private boolean ended;

  public Rebatcher(BatchSource input, BatchLimit limit, BufferAllocator allocator) {
    this.input = input;
    this.limit = limit;
    queue = new RowQueue(input.schema(), allocator);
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
    while (!ended && !queue.fills(limit)) {
      try (Batch batch = input.next()) {
        if (batch == null) {
          ended = true;
        } else {
          queue.add(batch);
        }
      }
    }
    return queue.rows() == 0 ? null : queue.take(queue.fit(limit));
  }

  @Override
  public void close() {
    ended = true;
    queue.close();
    input.close();
  }
}
