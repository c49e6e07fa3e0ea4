package dev.udfbridge.engine.run;

import dev.udfbridge.engine.group.Grouping;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The running totals of one job. Only the thread that drives the job touches them. */
public final class Meter {
  /** Told the number of rows each time that workers have finished some. */
  public LongConsumer onRowsDone = rows -> {};

  /** Sees the bytes to and from each worker, from any thread. */
  public interface Tap {
    void bytes(long worker, boolean toWorker, byte[] bytes);
  }

  public @Nullable Tap tap;

  /** Set from any thread, to stop the job. */
  public volatile boolean cancelled;

  public long rowsIn;
  public long batches;
  public long bytesSent;
  public long bytesReceived;
  public long peakWorkerBytes;
  public int memoryKills;

  /** When the first row was read, by {@link System#nanoTime}; 0 until then. */
  public long firstRead;

  public long startUpNanos;
  public long javaEncodeNanos;
  public long transferNanos;
  public long pythonDecodeNanos;
  public long functionNanos;
  public long pythonEncodeNanos;
  public long javaDecodeNanos;
  public long sourceNanos;
  public long sinkNanos;

  /** How long the job's thread was blocked on its workers. */
  long blockedNanos;

  final List<Grouping> groupings = new ArrayList<>();
  long shelvedBytes;

  public long groupingNanos() {
    return groupings.stream().mapToLong(Grouping::nanos).sum();
  }

  /** The blocked time that no worker's own phase accounts for: threads and processes waking. */
  public long waitingNanos() {
    long working = pythonDecodeNanos + functionNanos + pythonEncodeNanos + transferNanos;
    return Math.max(0, blockedNanos - working - startUpNanos);
  }

  public long spilledBytes() {
    return shelvedBytes + groupings.stream().mapToLong(Grouping::spilledBytes).sum();
  }
}
