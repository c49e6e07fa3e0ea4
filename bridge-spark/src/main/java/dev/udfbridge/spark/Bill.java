package dev.udfbridge.spark;

import dev.udfbridge.JobStats;
import dev.udfbridge.JobStats.Phase;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.util.LongAccumulator;

/**
 * The tasks' {@link JobStats}, added up by accumulators whose names start with {@code udf-bridge}.
 * Read it on the driver. As with any accumulator, a failed task adds nothing, and a partition that
 * Spark computes twice adds twice.
 */
public final class Bill implements Serializable {
  private static final String PREFIX = "udf-bridge ";

  private final LongAccumulator rowsIn;
  private final LongAccumulator rowsOut;
  private final LongAccumulator batches;
  private final LongAccumulator bytesSent;
  private final LongAccumulator bytesReceived;
  private final LongAccumulator spilledBytes;
  private final Peak peakWorkerBytes = new Peak();
  private final List<LongAccumulator> nanos = new ArrayList<>();

  Bill(SparkContext context) {
    rowsIn = context.longAccumulator(PREFIX + "rows in");
    rowsOut = context.longAccumulator(PREFIX + "rows out");
    batches = context.longAccumulator(PREFIX + "batches");
    bytesSent = context.longAccumulator(PREFIX + "bytes sent");
    bytesReceived = context.longAccumulator(PREFIX + "bytes received");
    spilledBytes = context.longAccumulator(PREFIX + "bytes spilled");
    context.register(peakWorkerBytes, PREFIX + "peak worker bytes");
    for (Phase phase : Phase.values()) {
      nanos.add(context.longAccumulator(PREFIX + name(phase) + " ns"));
    }
  }

  void add(JobStats stats) {
    rowsIn.add(stats.rowsIn());
    rowsOut.add(stats.rowsOut());
    batches.add(stats.batches());
    bytesSent.add(stats.bytesSent());
    bytesReceived.add(stats.bytesReceived());
    spilledBytes.add(stats.spilledBytes());
    peakWorkerBytes.add(stats.peakWorkerBytes());
    stats.bill().forEach((phase, time) -> nanos.get(phase.ordinal()).add(time.toNanos()));
  }

  public long rowsIn() {
    return rowsIn.sum();
  }

  public long rowsOut() {
    return rowsOut.sum();
  }

  /** The batches sent to workers. */
  public long batches() {
    return batches.sum();
  }

  public long bytesSent() {
    return bytesSent.sum();
  }

  public long bytesReceived() {
    return bytesReceived.sum();
  }

  /** What the engine spilled; Spark counts its own sorts. */
  public long spilledBytes() {
    return spilledBytes.sum();
  }

  /** The most memory that any one worker held. */
  public long peakWorkerBytes() {
    return peakWorkerBytes.value();
  }

  /** The time in a phase, summed over tasks. */
  public Duration time(Phase phase) {
    return Duration.ofNanos(nanos.get(phase.ordinal()).sum());
  }

  /** One line for a log: the counts, then the time in each phase. */
  @Override
  public String toString() {
    String counts =
        "rows in %s, rows out %s, batches %s, bytes sent %s, bytes received %s, bytes spilled %s, peak worker bytes %s"
            .formatted(
                rowsIn(),
                rowsOut(),
                batches(),
                bytesSent(),
                bytesReceived(),
                spilledBytes(),
                peakWorkerBytes());
    return Stream.of(Phase.values())
        .map(phase -> name(phase) + " " + time(phase).toMillis() + " ms")
        .collect(Collectors.joining(", ", counts + "; ", ""));
  }

  private static String name(Phase phase) {
    return phase.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
