package dev.udfbridge.engine.group;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.error.CancelledException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Counts the time and the disk that grouping takes. Any thread may read it. */
final class Meter {
  private final AtomicLong nanos = new AtomicLong();
  private final AtomicLong spilledBytes = new AtomicLong();

  /** Leaves the flag set, for the thread's owner to see. */
  static void checkInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancelledException("The job's thread was interrupted while it grouped rows.");
    }
  }

  long nanos() {
    // In the middle of a step its input's time is taken off, and its own not yet added.
    return Math.max(0, nanos.get());
  }

  long spilledBytes() {
    return spilledBytes.get();
  }

  void spilled(long bytes) {
    spilledBytes.addAndGet(bytes);
  }

  void spent(long time) {
    nanos.addAndGet(time);
  }

  /** The same input, whose time is taken off that of the step that reads it. It is closed once. */
  BatchSource excluding(BatchSource input) {
    return new BatchSource() {
      private boolean closed;

      @Override
      public List<Field> schema() {
        return input.schema();
      }

      @Override
      public @Nullable Batch next() {
        checkInterrupt();
        long start = System.nanoTime();
        try {
          return input.next();
        } finally {
          spent(start - System.nanoTime());
        }
      }

      @Override
      public void close() {
        if (!closed) {
          closed = true;
          input.close();
        }
      }
    };
  }
}
