package dev.udfbridge.engine.step;

import dev.udfbridge.JobStats;
import dev.udfbridge.JobStats.Phase;
import dev.udfbridge.core.vector.Allocators;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.engine.run.Meter;
import dev.udfbridge.error.CancelledException;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * One run of a pipeline. It frees its workers as soon as it ends or fails, without being closed.
 */
public final class Run implements BatchSource {
  private final BatchSource output;
  private final Meter meter;
  private final Consumer<JobStats> listener;
  private long rowsOut;
  private long handedOver;
  private boolean closed;
  private boolean complete;

  public Run(BatchSource output, Meter meter, Consumer<JobStats> listener) {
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
      throw Allocators.overLimit(e);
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
      listener.accept(stats(meter, rowsOut, Duration.ofNanos(nanos)));
    }
  }

  public static JobStats stats(Meter meter, long rowsOut, Duration wallTime) {
    Map<Phase, Duration> bill = new LinkedHashMap<>();
    for (Phase phase : Phase.values()) {
      bill.put(phase, Duration.ofNanos(nanos(meter, phase)));
    }
    return new JobStats(
        meter.rowsIn,
        rowsOut,
        meter.batches,
        wallTime,
        meter.bytesSent,
        meter.bytesReceived,
        meter.spilledBytes(),
        meter.peakWorkerBytes,
        meter.memoryKills,
        Collections.unmodifiableMap(bill));
  }

  private static long nanos(Meter meter, Phase phase) {
    return switch (phase) {
      case START_UP -> meter.startUpNanos;
      case GROUPING -> meter.groupingNanos();
      case JAVA_ENCODE -> meter.javaEncodeNanos;
      case TRANSFER -> meter.transferNanos;
      case PYTHON_DECODE -> meter.pythonDecodeNanos;
      case FUNCTION -> meter.functionNanos;
      case PYTHON_ENCODE -> meter.pythonEncodeNanos;
      case JAVA_DECODE -> meter.javaDecodeNanos;
      case WAITING -> meter.waitingNanos();
      case SOURCE -> meter.sourceNanos;
      case SINK -> meter.sinkNanos;
    };
  }
}
