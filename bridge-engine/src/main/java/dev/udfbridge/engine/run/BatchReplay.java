package dev.udfbridge.engine.run;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.core.vector.Gather;
import java.util.ArrayDeque;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Rows that can be sent again. */
final class BatchReplay extends Replay {
  private final BatchSource input;
  private final int[] columns;
  private final List<Field> output;
  private final Task task;
  private final Job job;
  private final Shelf shelf;
  private final ArrayDeque<Shelf.Item> sent = new ArrayDeque<>();
  private final ArrayDeque<Shelf.Item> unsent = new ArrayDeque<>();
  private long dropped;
  private boolean ended;

  /** Takes ownership of {@code input}. */
  BatchReplay(BatchSource input, int[] columns, List<Field> output, Task task, Job job) {
    this.input = input;
    this.columns = columns;
    this.output = output;
    this.task = task;
    this.job = job;
    this.shelf = new Shelf(input.schema(), job);
  }

  @Override
  Crossing open(int rows, Job run) {
    while (!sent.isEmpty()) {
      unsent.addFirst(sent.removeLast());
    }
    return Crossing.ofBatches(new Rest(), dropped, columns, output, task.withRows(rows), run);
  }

  @Override
  void drop(long count) {
    dropped += count;
    for (long left = count; left > 0; ) {
      Shelf.Item oldest = sent.element();
      int rows = (int) Math.min(left, oldest.remaining());
      oldest.skip(rows);
      left -= rows;
      if (oldest.remaining() == 0) {
        sent.remove().close();
      }
    }
  }

  @Override
  boolean hasMore() {
    return !sent.isEmpty() || refill();
  }

  private boolean refill() {
    while (unsent.isEmpty() && !ended) {
      try (Batch batch = read(input::next)) {
        ended = batch == null;
        if (batch != null && batch.rows() > 0) {
          unsent.add(shelf.put(batch));
        }
      }
    }
    return !unsent.isEmpty();
  }

  @Override
  public void close() {
    try (input;
        shelf) {
      sent.forEach(Shelf.Item::close);
      unsent.forEach(Shelf.Item::close);
    }
  }

  /** What one crossing reads. Closing it leaves the input to the next. */
  private final class Rest implements BatchSource {
    @Override
    public List<Field> schema() {
      return input.schema();
    }

    @Override
    public @Nullable Batch next() {
      if (!refill()) {
        return null;
      }
      Shelf.Item item = unsent.remove();
      sent.add(item);
      int start = item.batch().rows() - item.remaining();
      return Gather.slice(schema(), item.batch(), start, item.remaining(), job.allocator());
    }

    @Override
    public void close() {}
  }
}
