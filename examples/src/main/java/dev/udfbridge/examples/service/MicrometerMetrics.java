package dev.udfbridge.examples.service;

import dev.udfbridge.Bridge;
import dev.udfbridge.BridgeListener;
import dev.udfbridge.JobStats;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Publishes a bridge's pool, calls and jobs to Micrometer. */
final class MicrometerMetrics implements BridgeListener {
  private final MeterRegistry registry;

  private MicrometerMetrics(MeterRegistry registry) {
    this.registry = registry;
  }

  static void publish(Bridge bridge, MeterRegistry registry) {
    registry.gauge("udf.workers.held", bridge, b -> b.poolStats().heldWorkers());
    registry.gauge("udf.calls.queued", bridge, b -> b.poolStats().queuedCalls());
    FunctionCounter.builder(
            "udf.workers.started", bridge, b -> (double) b.poolStats().startedWorkers())
        .register(registry);
    bridge.addListener(new MicrometerMetrics(registry));
  }

  @Override
  public void onCall(String function, int rows, Duration time, @Nullable Throwable failure) {
    String error = failure == null ? "none" : failure.getClass().getSimpleName();
    registry.timer("udf.calls", "function", function, "error", error).record(time);
  }

  @Override
  public void onJob(JobStats stats) {
    registry.timer("udf.jobs").record(stats.wallTime());
    registry.counter("udf.rows").increment((double) stats.rowsIn());
  }
}
