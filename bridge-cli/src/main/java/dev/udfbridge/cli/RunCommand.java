package dev.udfbridge.cli;

import dev.udfbridge.Pipeline;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.SetupException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "run",
    description = "Runs a Python function over a data file.",
    footer = {
      "%nExamples:",
      "  udf-bridge run people.csv --udf text.py:mask_email --as masked --output masked.parquet",
      "  udf-bridge run orders.parquet --udf models.py:fit --mode grouped-map \\",
      "      --group-by customer --returns \"customer long, slope double\""
    })
final class RunCommand implements Runnable {
  @Mixin Output output = new Output();

  @Option(
      names = "--repeat",
      paramLabel = "N",
      description = "Read the input into memory, run the job N times, and write the last result.")
  @Nullable Integer repeat;

  @Option(
      names = "--stats",
      paramLabel = "FILE",
      description = "Write counts, times and the bill by phase as JSON, on failure too.")
  @Nullable Path statsPath;

  @Option(
      names = "--rejects",
      paramLabel = "FILE",
      description =
          "Write the rows that a row or scalar function fails on here, each with its error, and go"
              + " on. A scalar function is called again on parts of a batch that fails.")
  @Nullable Path rejectsPath;

  @Mixin JobOptions options = new JobOptions();

  private final StatsFile stats = new StatsFile();

  @Override
  public void run() {
    checkSideFiles();
    try {
      output.check();
      runJob(repeat == null ? 1 : repeat);
    } catch (BridgeException failure) {
      writeStats(failure);
      throw failure;
    }
    writeStats(null);
  }

  private void runJob(int runs) {
    if (runs < 1) {
      throw new SetupException("--repeat must be at least 1, not " + runs + ".");
    }
    try (RejectsFile rejects = openRejects();
        OpenJob job = new OpenJob(options)) {
      Pipeline once =
          rejects != null
              ? job.rejecting(rejects)
              : repeat == null ? job.streamed() : job.inMemory();
      try (ProgressBar bar =
          new ProgressBar(() -> job.countRows().stream().map(rows -> rows * runs).findAny())) {
        Pipeline pipeline = once.onFinish(stats::add).onProgress(bar::add);
        for (int run = output.keepsNothing() ? 0 : 1; run < runs; run++) {
          pipeline.count();
        }
        if (!output.keepsNothing()) {
          output.write(pipeline.toArrow(), options.workers.zone.getId(), bar::close);
        }
      }
      if (rejects != null) {
        rejects.write(job.bridge.allocator(), options.workers.zone.getId());
      }
    }
  }

  private @Nullable RejectsFile openRejects() {
    if (rejectsPath == null) {
      return null;
    }
    if (repeat != null) {
      throw new SetupException(
          "--repeat would reject each row many times. Leave it or --rejects out.");
    }
    return new RejectsFile(rejectsPath);
  }

  /** The files beside the result must be writable, and overwrite neither it nor each other. */
  private void checkSideFiles() {
    Set<Path> taken = new HashSet<>();
    if (output.path != null) {
      taken.add(Path.of(output.path).toAbsolutePath().normalize());
    }
    for (Path file : Arrays.asList(statsPath, rejectsPath, options.workers.profile)) {
      ReportOptions.check(file, options);
      if (file != null && !taken.add(file.toAbsolutePath().normalize())) {
        throw new SetupException(
            file + " is named as the output too, or twice. Give it a file of its own.");
      }
    }
  }

  private void writeStats(@Nullable BridgeException failure) {
    if (statsPath != null) {
      stats.write(statsPath, failure);
    }
  }
}
