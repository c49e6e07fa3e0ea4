package dev.udfbridge.lab;

import dev.udfbridge.Bridge;
import dev.udfbridge.JobStats;
import dev.udfbridge.Pipeline;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.core.vector.MappedSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** One way to compute a job's result, ready to be run again and again. */
record Contender(Supplier<Pipeline> result, Supplier<Timing> timedRun) {
  /** One run: its wall time, its batches, their bytes both ways, and the time in each phase. */
  record Timing(long nanos, long batches, long bytes, Map<JobStats.Phase, Duration> bill) {}

  /** {@code held} reads from memory. */
  static Contender python(Workload held, Bridge bridge) {
    bridge.warmUp(held.udf);
    Pipeline job = held.on(bridge);
    return new Contender(
        () -> job,
        () -> {
          List<JobStats> stats = new ArrayList<>();
          job.onFinish(stats::add).count();
          JobStats run = stats.get(0);
          long bytes = run.bytesSent() + run.bytesReceived();
          return new Timing(run.wallTime().toNanos(), run.batches(), bytes, run.bill());
        });
  }

  static Contender sql(String sql, Workload held, Bridge bridge) {
    BuiltIn queries;
    try (Inputs inputs = new Inputs(held, bridge)) {
      queries = BuiltIn.of(sql, held, inputs);
    }
    return new Contender(
        () ->
            Inputs.from(
                BuiltIn.run(queries.whole(), new Inputs(held, bridge).sources, bridge), bridge),
        () -> timed(queries.bare(), held, bridge));
  }

  /** Timed as a Python job is: from the first row read, so that DuckDB's start does not count. */
  private static Timing timed(String query, Workload held, Bridge bridge) {
    long called = System.nanoTime();
    AtomicLong firstRead = new AtomicLong();
    List<BatchSource> watched = new ArrayList<>();
    for (BatchSource input : new Inputs(held, bridge).sources) {
      watched.add(
          new MappedSource(
              input,
              input.schema(),
              batch -> {
                firstRead.compareAndSet(0, System.nanoTime());
                return batch.share();
              }));
    }
    try (BatchSource result = BuiltIn.run(query, watched, bridge)) {
      for (Batch batch; (batch = result.next()) != null; ) {
        batch.close();
      }
      long nanos = System.nanoTime() - (firstRead.get() == 0 ? called : firstRead.get());
      return new Timing(nanos, 0, 0, Map.of());
    }
  }
}
