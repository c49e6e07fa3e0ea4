package dev.udfbridge.lab;

import dev.udfbridge.Bridge;
import dev.udfbridge.BridgeBuilder;
import dev.udfbridge.JobStats;
import dev.udfbridge.Pipeline;
import dev.udfbridge.Serializer;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.lab.SweepReport.Run;
import dev.udfbridge.lab.TaxReport.Spread;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a job for each batch size, memory cap, serializer and number of workers, each time on new
 * workers, and recommends a setting. The input is held in memory.
 */
public final class Sweep {
  private static final int MOST_RUNS = 1000;

  private record Setting(
      int batchRows,
      @Nullable Long cap,
      @Nullable Serializer serializer,
      @Nullable Integer workers) {}

  private final Workload workload;
  private List<Integer> batchSizes = List.of(100, 1000, 10_000, 100_000);
  private List<Long> caps = List.of();
  private List<Serializer> serializers = List.of();
  private List<Integer> workerCounts = List.of();
  private int repeats = 1;
  private Consumer<String> progress = message -> {};

  private Sweep(Workload workload) {
    this.workload = workload;
  }

  public static Sweep of(Workload workload) {
    return new Sweep(workload);
  }

  /** Rows in a batch. Default: 100, 1,000, 10,000 and 100,000. */
  public Sweep batchSizes(List<Integer> rows) {
    batchSizes = counts(rows, "batch size");
    return this;
  }

  /** Bytes for each worker. Give the workload's own cap here too, or the report cannot know it. */
  public Sweep memoryCaps(List<Long> bytes) {
    caps = bytes.stream().map(Limits::cap).distinct().sorted().toList();
    return this;
  }

  /** For a row or table function. Default: the function's own. */
  public Sweep serializers(List<Serializer> choices) {
    serializers = choices.stream().distinct().toList();
    return this;
  }

  /** Default: the workload's. */
  public Sweep workerCounts(List<Integer> counts) {
    workerCounts = counts(counts, "number of workers");
    return this;
  }

  /** How often each setting runs on its workers; the median time counts. Default: once. */
  public Sweep repeats(int count) {
    repeats = Limits.repeats(count);
    return this;
  }

  /** Tells {@code listener} of each run as it starts. */
  public Sweep onProgress(Consumer<String> listener) {
    progress = listener;
    return this;
  }

  /**
   * Runs every setting. A run that is killed or fails is a finding in the report.
   *
   * @throws SetupException if the job could not start with any setting, or there are over 1,000
   */
  public SweepReport run() {
    List<Setting> settings = settings();
    try (Bench bench = new Bench(caps.isEmpty() ? workload : workload.uncapped())) {
      progress.accept("Warming up");
      rehearse(bench);
      List<Run> runs = new ArrayList<>();
      for (Setting setting : settings) {
        progress.accept("Run %d of %d".formatted(runs.size() + 1, settings.size()));
        runs.add(measure(bench, setting));
      }
      return new SweepReport(workload.udf.name(), bench.rows, runs, SweepAdvice.of(runs));
    }
  }

  private List<Setting> settings() {
    List<Setting> settings = new ArrayList<>();
    for (Serializer serializer : orDefault(serializers)) {
      for (Integer workers : orDefault(workerCounts)) {
        for (Long cap : orDefault(caps)) {
          batchSizes.forEach(rows -> settings.add(new Setting(rows, cap, serializer, workers)));
          if (settings.size() > MOST_RUNS) {
            throw new SetupException("A sweep makes at most 1,000 runs. List fewer values.");
          }
        }
      }
    }
    return settings;
  }

  /**
   * Checks the job, and lets the JVM compile its code, so that the first run is not the slowest.
   */
  private void rehearse(Bench bench) {
    try (Bridge home = bench.home) {
      bench.workload.on(home).schema();
    } catch (SetupException | CancelledException e) {
      throw e;
    } catch (BridgeException deathWhileLoading) {
      return; // Each run will find that too.
    }
    Long cap = caps.isEmpty() ? null : caps.get(caps.size() - 1);
    for (Serializer serializer : orDefault(serializers)) {
      int rows = batchSizes.get((batchSizes.size() - 1) / 2);
      measure(bench, new Setting(rows, cap, serializer, orDefault(workerCounts).get(0)));
    }
  }

  private Run measure(Bench bench, Setting setting) {
    MemoryTimeline memory = new MemoryTimeline();
    BridgeBuilder builder = workload.builder().maxRecordsPerBatch(setting.batchRows);
    if (setting.workers != null) {
      builder.workers(setting.workers);
    }
    if (setting.cap != null) {
      builder.memoryCap(setting.cap);
    }
    Workload job =
        setting.serializer == null ? bench.workload : bench.workload.serializer(setting.serializer);
    List<JobStats> stats = new ArrayList<>();
    try (Bridge bridge = bench.build(builder.onMemorySample(memory::add))) {
      bridge.warmUp(job.udf);
      Pipeline pipeline = job.on(bridge).onFinish(stats::add);
      for (int i = 0; i < repeats; i++) {
        pipeline.count();
      }
    } catch (CancelledException e) {
      throw e;
    } catch (BridgeException failure) {
      return finding(setting, bench.rows, stats, memory, failure);
    }
    return finding(setting, bench.rows, stats, memory, null);
  }

  private static Run finding(
      Setting setting,
      long rows,
      List<JobStats> stats,
      MemoryTimeline memory,
      @Nullable BridgeException failure) {
    Double seconds =
        failure != null
            ? null
            : Spread.of(stats.stream().mapToDouble(run -> run.wallTime().toNanos() / 1e9)).median();
    return new Run(
        setting.batchRows,
        setting.cap,
        setting.serializer == null ? null : setting.serializer.name().toLowerCase(Locale.ROOT),
        setting.workers,
        failure == null ? 0 : failure.exitStatus(),
        failure == null ? null : failure.getMessage(),
        seconds,
        seconds == null || seconds == 0 ? 0 : rows / seconds,
        stats.stream().mapToLong(JobStats::peakWorkerBytes).reduce(memory.peak(), Math::max),
        stats.stream().mapToInt(JobStats::memoryKills).sum(),
        memory.points());
  }

  private static <T> List<@Nullable T> orDefault(List<T> values) {
    return values.isEmpty() ? Collections.singletonList(null) : new ArrayList<>(values);
  }

  private static List<Integer> counts(List<Integer> values, String what) {
    if (values.isEmpty() || Collections.min(values) < 1) {
      throw new SetupException(
          "Give at least one %s, each above zero; %s will not do.".formatted(what, values));
    }
    return values.stream().distinct().sorted().toList();
  }
}
