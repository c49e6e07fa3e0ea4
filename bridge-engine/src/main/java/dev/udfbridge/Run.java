package dev.udfbridge;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.engine.run.Meter;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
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
  public @Nullable Batch next() {
    if (closed && !complete) {
      // Not null: a run that was cut short must never look like one that reached its end.
      throw new IllegalStateException("This result has failed or been closed");
    }
    meter.sinkNanos += handedOver == 0 ? 0 : System.nanoTime() - handedOver;
    Batch batch = null;
    try {
      batch = closed ? null : output.next();
      complete = batch == null;
      rowsOut += batch == null ? 0 : batch.rows();
      handedOver = System.nanoTime();
      return batch;
    } finally {
      if (batch == null) {
        close();
      }
    }
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      long nanos = meter.firstRead == 0 ? 0 : System.nanoTime() - meter.firstRead;
      output.close();
      listener.accept(JobStats.of(meter, rowsOut, Duration.ofNanos(nanos), meter.memoryKills));
    }
  }
}
