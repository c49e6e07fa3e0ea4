package dev.udfbridge.lab;

import dev.udfbridge.Bridge;
import dev.udfbridge.JobStats.Phase;
import dev.udfbridge.Pipeline;
import dev.udfbridge.WorkerKind;
import dev.udfbridge.core.process.Workspace;
import dev.udfbridge.lab.Contender.Timing;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;

/** The function alone: {@code alone.py} times it on the arguments of one recorded run. */
final class Floor {
  /** A whole run is one call here, so the limit for a batch does not suit it. */
  private static final Duration NO_TIMEOUT = Duration.ofDays(365);

  private Floor() {}

  /** {@code held} reads from the bench. The result runs until the bench is closed. */
  static Supplier<Timing> of(Workload held, Bench bench) {
    // One worker holds the arguments between runs, and all of them at once.
    Bridge bridge =
        bench.build(
            held.uncapped()
                .builder()
                .worker(WorkerKind.BRIDGE)
                .workers(1)
                .timeout(NO_TIMEOUT)
                .maxWorkerGrowth(Workload.NO_CAP));
    Path recording = bench.scratchFile();
    record(held.on(bridge), recording);
    String script = Scripts.resource("alone.py");
    Supplier<Timing> run =
        () -> {
          long nanos =
              Scripts.call(
                  bridge, held.udf, script, "nanoseconds", recording.toString(), Long.class);
          return new Timing(nanos, 0, 0, Map.of(Phase.FUNCTION, Duration.ofNanos(nanos)));
        };
    var unused = run.get();
    return run;
  }

  private static void record(Pipeline job, Path file) {
    try (OutputStream out = Files.newOutputStream(file)) {
      job.onWire((worker, toWorker, bytes) -> write(out, toWorker, bytes)).count();
    } catch (IOException e) {
      throw Workspace.failure(e);
    }
  }

  private static void write(OutputStream out, boolean toWorker, byte[] bytes) {
    try {
      if (toWorker) {
        out.write(bytes);
      }
    } catch (IOException e) {
      throw Workspace.failure(e);
    }
  }
}
