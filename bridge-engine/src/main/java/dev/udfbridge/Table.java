package dev.udfbridge;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Rows held in memory, to be the input of many runs. Whoever made it closes it. */
public final class Table implements AutoCloseable {
  private final List<Field> fields;
  private final List<Batch> batches = new ArrayList<>();
  private boolean closed;

  /** Reads {@code source} to its end, and leaves it open. */
  Table(BatchSource source) {
    fields = source.schema();
    try {
      for (Batch batch; (batch = source.next()) != null; ) {
        batches.add(batch);
      }
    } catch (Throwable e) {
      close();
      throw e;
    }
  }

  public Schema schema() {
    return new Schema(fields);
  }

  public synchronized long rows() {
    return batches.stream().mapToLong(Batch::rows).sum();
  }

  BatchSource open() {
    AtomicInteger index = new AtomicInteger();
    return BatchSource.of(fields, () -> share(index.getAndIncrement()), () -> {});
  }

  private synchronized @Nullable Batch share(int index) {
    if (closed) {
      throw new IllegalStateException("The table has been closed");
    }
    return index < batches.size() ? batches.get(index).share() : null;
  }

  @Override
  public synchronized void close() {
    closed = true;
    batches.forEach(Batch::close);
    batches.clear();
  }
}
