package dev.udfbridge.cli;

import dev.udfbridge.Bridge;
import dev.udfbridge.BridgeBuilder;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonEnvironment;
import dev.udfbridge.Step;
import dev.udfbridge.Table;
import dev.udfbridge.Udf;
import dev.udfbridge.duckdb.DataFiles;
import dev.udfbridge.duckdb.ReadOptions;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.SetupException;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A command's bridge and inputs. Python starts while the input is being opened. */
final class OpenJob implements AutoCloseable {
  /** A file below this size is done before a second worker has started. */
  private static final long SMALL_FILE = 64 << 10;

  final Bridge bridge;

  private final JobOptions options;
  private final ReadOptions reading;
  private final Udf udf;
  private final Step step;
  private final FutureTask<Void> warmUp;
  private final List<Table> tables = new ArrayList<>();

  OpenJob(JobOptions options) {
    this.options = options;
    this.reading = options.reading.toReadOptions(options.workers.zone.getId());
    this.udf = options.function.toUdf();
    this.step = options.function.toStep(udf);
    this.bridge = builder(options).build();
    this.warmUp = new FutureTask<>(this::startWorkers, null);
    Thread starter = new Thread(warmUp, "udf-bridge-warm-up");
    starter.setDaemon(true);
    starter.start();
  }

  /** A script's inline metadata takes the place of the default environment, but of no other. */
  private static BridgeBuilder builder(JobOptions options) {
    ReportOptions.check(options.workers.profile, options);
    BridgeBuilder builder = options.workers.toBuilder();
    if (options.workers.python == null && PythonEnvironment.active().isEmpty()) {
      options.function.ownEnvironment().ifPresent(builder::python);
    } else if (options.workers.python != null && options.function.requirements != null) {
      throw new SetupException("--python and --requirements each name an environment. Give one.");
    }
    return builder;
  }

  private void startWorkers() {
    File input = new File(options.input);
    if (input.isFile() && input.length() < SMALL_FILE) {
      bridge.modeOf(udf);
    } else {
      bridge.warmUp(udf);
    }
  }

  /** The job, streamed from its files. It can run once. */
  Pipeline streamed() {
    return apply(read(options.input, reading), second());
  }

  /** As {@link #streamed}, with the rows that the function fails on going to {@code rejects}. */
  Pipeline rejecting(Consumer<Pipeline> rejects) {
    Pipeline input = read(options.input, reading);
    apply(input, second()); // Refuses options that do not fit the mode.
    String result = options.function.result;
    return input.withColumnOrReject(result == null ? udf.name() : result, udf, rejects);
  }

  /** The job on input that is read into memory now. It can run until this is closed. */
  Pipeline inMemory() {
    Pipeline second = second();
    return apply(load(read(options.input, reading)), second == null ? null : load(second));
  }

  /** The rows that one run gives to workers, where that is cheap to know. */
  OptionalLong countRows() {
    return options.function.second == null
        ? DataFiles.countRows(options.input, reading)
        : OptionalLong.empty();
  }

  private @Nullable Pipeline second() {
    String input = options.function.second;
    return input == null
        ? null
        : read(input, options.reading.forSecondTable(options.workers.zone.getId()));
  }

  private Pipeline read(String input, ReadOptions how) {
    return bridge.from(DataFiles.read(input, how, bridge.allocator()));
  }

  private Pipeline load(Pipeline rows) {
    Table table = rows.toTable();
    tables.add(table);
    return bridge.from(table);
  }

  private Pipeline apply(Pipeline input, @Nullable Pipeline second) {
    try {
      warmUp.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancelledException("Interrupted while the workers started.", e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    }
    return input.apply(second == null ? step : step.with(second));
  }

  @Override
  public void close() {
    warmUp.cancel(true);
    bridge.close();
    tables.forEach(Table::close);
  }
}
