package dev.udfbridge;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.engine.run.Meter;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.StorageException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * One run of a pipeline. It frees its workers as soon as it ends or fails, without being closed.
 */
final class Run implements BatchSource {
  private final BatchSource output;
  private final Meter meter;
  private final Consumer<JobStats> listener;
  private long rowsOut;
  private long handedOver;
  private boolean closed;
  private boolean complete;

  Run(BatchSource output, Meter meter, Consumer<JobStats> listener) {
    this.output = output;
    this.meter = meter;
    this.listener = listener;
  }

  @Override
  public List<Field> schema() {
    return output.schema();
  }

  @Override
  public synchronized @Nullable Batch next() {
    if (closed && !complete) {
      // Not null: a run that was cut short must never look like one that reached its end.
      throw new CancelledException("This result has been closed, or has failed before.");
    }
    meter.sinkNanos += handedOver == 0 ? 0 : System.nanoTime() - handedOver;
    Batch batch = null;
    try {
      batch = closed ? null : output.next();
      complete = batch == null;
      rowsOut += batch == null ? 0 : batch.rows();
      handedOver = System.nanoTime();
      return batch;
    } catch (OutOfMemoryException e) {
      throw new StorageException(
          "The job passed the limit of its Arrow allocator (%s). Raise that limit, or lower the batch size or the spill budget."
              .formatted(e.getMessage()),
          e);
    } finally {
      if (batch == null) {
        close();
      }
    }
  }

  @Override
  public void cancel() {
    meter.cancelled = true;
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      long nanos = meter.firstRead == 0 ? 0 : System.nanoTime() - meter.firstRead;
      output.close();
      listener.accept(JobStats.of(meter, rowsOut, Duration.ofNanos(nanos), meter.memoryKills));
    }
  }
}
