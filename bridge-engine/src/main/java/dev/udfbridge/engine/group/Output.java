package dev.udfbridge.engine.group;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * What a caller of {@link Grouping} pulls from. It times each step, and never takes another after a
 * failure or a close, when rows may be missing and buffers gone.
 */
abstract class Output<T> {
  static final class OfGroups extends Output<Groups> implements GroupSource {
    OfGroups(List<Field> schema, Supplier<@Nullable Groups> step, Runnable release, Meter meter) {
      super(schema, step, release, meter);
    }
  }

  static final class OfBatches extends Output<Batch> implements BatchSource {
    OfBatches(List<Field> schema, Supplier<@Nullable Batch> step, Runnable release, Meter meter) {
      super(schema, step, release, meter);
    }
  }

  private final List<Field> schema;
  private final Supplier<@Nullable T> step;
  private final Runnable release;
  private final Meter meter;
  private @Nullable RuntimeException failure;
  private boolean closed;

  private Output(List<Field> schema, Supplier<@Nullable T> step, Runnable release, Meter meter) {
    this.schema = schema;
    this.step = step;
    this.release = release;
    this.meter = meter;
  }

  public List<Field> schema() {
    return schema;
  }

  public @Nullable T next() {
    if (failure != null) {
      throw failure;
    } else if (closed) {
      return null;
    }
    long start = System.nanoTime();
    try {
      Meter.checkInterrupt();
      T next = step.get();
      if (next == null) {
        // The caller may go on for long after the last rows, and need not hold their memory.
        close();
      }
      return next;
    } catch (RuntimeException e) {
      failure = e;
      throw e;
    } finally {
      meter.spent(System.nanoTime() - start);
    }
  }

  public void close() {
    if (!closed) {
      closed = true;
      release.run();
    }
  }
}
