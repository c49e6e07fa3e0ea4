package dev.udfbridge.core.vector;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Gives batches of exactly the limit's rows, whatever sizes its input has. Only the last is
 * shorter, and those that would pass the limit's bytes. None is empty. It owns its input.
 */
public final class Rebatcher implements BatchSource {
  private final BatchSource input;
  private final BufferAllocator allocator;
  private BatchLimit limit;

  /** Input that is not used up, and a view of each batch of it. */
  private final List<Batch> pending = new ArrayList<>();

  private final List<BatchView> views = new ArrayList<>();

  /** The rows already given of the first pending batch. */
  private int given;

  private boolean ended;

  public Rebatcher(BatchSource input, BatchLimit limit, BufferAllocator allocator) {
    this.input = input;
    this.limit = limit;
    this.allocator = allocator;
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
    if (pending.isEmpty() && !pull()) {
      return null;
    }
    Spans spans = choose();
    boolean whole = spans.count == 1 && spans.rows() == pending.get(0).rows();
    Batch batch =
        whole ? pending.get(0).share() : new Gather(schema(), views, true, allocator).copy(spans);
    int last = spans.count - 1;
    int end = spans.starts[last] + spans.lengths[last];
    boolean usedUp = end == pending.get(last).rows();
    release(usedUp ? last + 1 : last);
    given = usedUp ? 0 : end;
    return batch;
  }

  /** One range from each pending batch in turn, reading no more input than the limit needs. */
  private Spans choose() {
    Spans spans = new Spans();
    long room = views.get(0).room(limit);
    for (int i = 0; spans.rows() < limit.rows() && (i < pending.size() || pull()); i++) {
      BatchView view = views.get(i);
      int start = i == 0 ? given : 0;
      int wanted = Math.min(view.rows() - start, limit.rows() - spans.rows());
      int length = Math.max(view.fit(start, wanted, room), i == 0 ? 1 : 0);
      spans.add(i, start, length);
      room -= view.bits(start, length);
      if (length < wanted || room < 0) {
        break;
      }
    }
    return spans;
  }

  private boolean pull() {
    while (!ended) {
      try (Batch batch = input.next()) {
        if (batch == null) {
          ended = true;
        } else if (batch.rows() > 0) {
          views.add(new BatchView(batch));
          pending.add(batch.share());
          return true;
        }
      }
    }
    return false;
  }

  private void release(int batches) {
    pending.subList(0, batches).forEach(Batch::close);
    pending.subList(0, batches).clear();
    views.subList(0, batches).clear();
  }

  @Override
  public void close() {
    ended = true;
    release(pending.size());
    input.close();
  }
}
