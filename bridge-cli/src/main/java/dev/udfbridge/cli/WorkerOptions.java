package dev.udfbridge.cli;

import static dev.udfbridge.cli.Converters.given;

import dev.udfbridge.Bridge;
import dev.udfbridge.BridgeBuilder;
import dev.udfbridge.PandasTypes;
import dev.udfbridge.PythonEnvironment;
import dev.udfbridge.WorkerKind;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Option;

/** The options of the bridge. */
final class WorkerOptions {
  @Option(
      names = "--workers",
      paramLabel = "N",
      description = "Python processes. Default: the cores available.")
  @Nullable Integer workers;

  @Option(
      names = "--max-records-per-batch",
      paramLabel = "N",
      description =
          "Rows in one batch. Default: 10,000, or fewer at the start and for large values.")
  @Nullable Integer batchRows;

  @Option(
      names = "--max-bytes-per-batch",
      paramLabel = "SIZE",
      converter = Converters.Size.class,
      description = "The size past which a batch has fewer rows. Default: 64m.")
  @Nullable Long batchBytes;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      converter = Converters.Seconds.class,
      description = "The longest time for one batch or group, start-up aside. Default: none.")
  @Nullable Duration timeout;

  @Option(
      names = "--start-timeout",
      paramLabel = "SECONDS",
      converter = Converters.Seconds.class,
      description = "The longest time for a worker to load the file. Default: 600.")
  @Nullable Duration startTimeout;

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      converter = Converters.Zone.class,
      description = "The zone of naive timestamps. Default: UTC.")
  ZoneId zone = ZoneId.of("UTC");

  @Option(
      names = "--pandas-types",
      paramLabel = "spark|exact",
      description = "PySpark's dtypes (the default), or nullable and zone-aware ones.")
  PandasTypes pandasTypes = PandasTypes.SPARK;

  @Option(
      names = "--python",
      paramLabel = "PATH",
      description =
          "The interpreter. Default: UDF_BRIDGE_PYTHON, else the active virtual environment, else"
              + " one that is made once with pandas and pyarrow.")
  @Nullable String python;

  @Option(
      names = "--worker",
      paramLabel = "bridge|pyspark",
      description = "Our worker (the default), or the unmodified one of PySpark 4.3.")
  WorkerKind worker = WorkerKind.BRIDGE;

  @Option(
      names = "--spill-budget",
      paramLabel = "SIZE",
      converter = Converters.Size.class,
      description = "How much input to hold in memory before spilling to disk. Default: 256m.")
  @Nullable Long spillBudget;

  @Option(
      names = "--spill-folder",
      paramLabel = "PATH",
      description = "Where to spill. Default: the temporary folder.")
  @Nullable Path spillFolder;

  @Option(
      names = "--batches-in-flight",
      paramLabel = "N",
      description = "How many batches a worker is sent ahead. Default: 16.")
  @Nullable Integer inFlight;

  @Option(
      names = "--profile",
      paramLabel = "FILE",
      description = "Write where the time goes inside the function, from Python's own profiler.")
  @Nullable Path profile;

  @Option(names = "--tcp", description = "Talk to workers over loopback TCP, not Unix sockets.")
  boolean tcp;

  @ArgGroup(validate = false, heading = "%nMemory:%n", order = 25)
  MemoryOptions memory = new MemoryOptions();

  BridgeBuilder toBuilder() {
    BridgeBuilder builder =
        Bridge.builder()
            .python(environment())
            .worker(worker)
            .timeZone(zone)
            .pandasTypes(pandasTypes)
            .tcp(tcp);
    memory.applyTo(builder);
    given(builder, workers, BridgeBuilder::workers);
    given(builder, batchRows, BridgeBuilder::maxRecordsPerBatch);
    given(builder, batchBytes, BridgeBuilder::maxBytesPerBatch);
    given(builder, inFlight, BridgeBuilder::batchesInFlight);
    given(builder, profile, BridgeBuilder::profileTo);
    given(builder, timeout, BridgeBuilder::timeout);
    given(builder, startTimeout, BridgeBuilder::startTimeout);
    given(builder, spillBudget, BridgeBuilder::spillBudget);
    return given(builder, spillFolder, BridgeBuilder::spillFolder);
  }

  private PythonEnvironment environment() {
    if (python != null) {
      return PythonEnvironment.interpreter(python);
    }
    return PythonEnvironment.active()
        .orElseGet(
            () ->
                worker == WorkerKind.PYSPARK
                    ? PythonEnvironment.managed("pandas>=2.2", "pyarrow>=18", "pyspark==4.3.*")
                    : PythonEnvironment.managed("pandas>=2.2", "pyarrow>=18"));
  }
}
