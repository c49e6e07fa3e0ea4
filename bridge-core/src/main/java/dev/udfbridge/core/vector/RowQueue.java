package dev.udfbridge.core.vector;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;

/** Rows that enter in batches of one size and leave, in order, in batches of another. */
public final class RowQueue implements AutoCloseable {
  private final List<Field> schema;
  private final BufferAllocator allocator;
  private final List<Batch> batches = new ArrayList<>();
  private final List<BatchView> views = new ArrayList<>();

  /** The rows already taken from the first batch. */
  private int taken;

  private long rows;
  private long bits;

  public RowQueue(List<Field> schema, BufferAllocator allocator) {
    this.schema = schema;
    this.allocator = allocator;
  }

  /** Takes its own hold on the batch. */
  public void add(Batch batch) {
    if (batch.rows() > 0) {
      BatchView view = new BatchView(batch);
      bits += view.bits(0, view.rows());
      rows += view.rows();
      views.add(view);
      batches.add(batch.share());
    }
  }

  public long rows() {
    return rows;
  }

  long bytes() {
    return bits / 8;
  }

  /** Whether more rows would not change what {@link #fit} says. */
  public boolean fills(BatchLimit limit) {
    return rows >= limit.rows() || (rows > 0 && bits > views.get(0).room(limit));
  }

  /** How many of the first rows are within the limit: at least one, unless there is none. */
  public int fit(BatchLimit limit) {
    if (rows == 0) {
      return 0;
    }
    long room = views.get(0).room(limit);
    int fit = 0;
    for (int i = 0; i < views.size() && fit < limit.rows(); i++) {
      BatchView view = views.get(i);
      int start = i == 0 ? taken : 0;
      int wanted = Math.min(view.rows() - start, limit.rows() - fit);
      int length = view.fit(start, wanted, room);
      fit += length;
      if (length < wanted) {
        break;
      }
      room -= view.bits(start, length);
    }
    return Math.max(fit, 1);
  }

  /** Removes one or more rows, with no copy if they came in one batch. The caller closes them. */
  public Batch take(int count) {
    Spans spans = first(count);
    boolean whole = taken == 0 && count == views.get(0).rows();
    Batch batch =
        whole ? batches.get(0).share() : new Gather(schema, views, true, allocator).copy(spans);
    remove(spans);
    return batch;
  }

  /** Removes one or more rows unseen. */
  void drop(int count) {
    remove(first(count));
  }

  private Spans first(int count) {
    Spans spans = new Spans();
    for (int i = 0; spans.rows() < count; i++) {
      int start = i == 0 ? taken : 0;
      spans.add(i, start, Math.min(views.get(i).rows() - start, count - spans.rows()));
    }
    return spans;
  }

  private void remove(Spans first) {
    for (int i = 0; i < first.count; i++) {
      bits -= views.get(i).bits(first.starts[i], first.lengths[i]);
    }
    int last = first.count - 1;
    int end = first.starts[last] + first.lengths[last];
    boolean usedUp = end == views.get(last).rows();
    release(usedUp ? first.count : last);
    taken = usedUp ? 0 : end;
    rows -= first.rows();
  }

  private void release(int count) {
    batches.subList(0, count).forEach(Batch::close);
    batches.subList(0, count).clear();
    views.subList(0, count).clear();
  }

  /** Drops all rows. */
  @Override
  public void close() {
    release(batches.size());
    taken = 0;
    rows = 0;
    bits = 0;
  }
}
