package dev.udfbridge.cli;

import static dev.udfbridge.cli.Converters.given;

import dev.udfbridge.Serializer;
import dev.udfbridge.lab.Sweep;
import dev.udfbridge.lab.SweepReport;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "sweep",
    description = "Runs a job with several batch sizes and memory caps, and recommends a setting.",
    footer = {
      "%nA run that is killed or fails is a finding: the sweep exits with 0.",
      "%nExample:",
      "  udf-bridge sweep texts.parquet --udf models.py:embed --batch-sizes 100,1000,10000 \\",
      "      --memory-caps 256m,1g --html sweep.html"
    })
final class SweepCommand implements Runnable {
  @Option(
      names = "--batch-sizes",
      split = ",",
      paramLabel = "N",
      description = "Default: --max-records-per-batch, else 100,1000,10000,100000.")
  @Nullable List<Integer> batchSizes;

  @Option(
      names = "--memory-caps",
      split = ",",
      paramLabel = "SIZE",
      converter = Converters.Size.class,
      description = "Default: --memory-cap, else none.")
  @Nullable List<Long> caps;

  @Option(
      names = "--serializers",
      split = ",",
      paramLabel = "pickle|arrow",
      description = "For a row or table function. Default: --serializer.")
  @Nullable List<Serializer> serializers;

  @Option(
      names = "--worker-counts",
      split = ",",
      paramLabel = "N",
      description = "Default: --workers.")
  @Nullable List<Integer> workerCounts;

  @Option(
      names = "--repeat",
      paramLabel = "N",
      description = "Run each setting N times on its workers, and take the median. Default: 1.")
  @Nullable Integer repeat;

  @Option(names = "--csv", paramLabel = "FILE", description = "Write a line for each run.")
  @Nullable Path csv;

  @Mixin ReportOptions report = new ReportOptions();
  @Mixin JobOptions options = new JobOptions();

  @Override
  public void run() {

    Sweep sweep = Sweep.of(Workloads.of(options)).onProgress(ReportOptions::progress);
    given(sweep, either(batchSizes, options.workers.batchRows), Sweep::batchSizes);
    given(sweep, either(caps, options.workers.memory.cap), Sweep::memoryCaps);
    given(sweep, either(serializers, options.function.serializer), Sweep::serializers);
    given(sweep, either(workerCounts, options.workers.workers), Sweep::workerCounts);
    given(sweep, repeat, Sweep::repeats);
    ReportOptions.check(csv, options);
    SweepReport found = report.publish(options, sweep::run);
    ReportOptions.write(csv, found::csv);
  }

  private static <T> @Nullable List<T> either(@Nullable List<T> several, @Nullable T one) {
    return several != null || one == null ? several : List.of(one);
  }
}
