package dev.udfbridge.cli;

import dev.udfbridge.Bridge;
import dev.udfbridge.Pipeline;
import dev.udfbridge.Step;
import dev.udfbridge.Table;
import dev.udfbridge.Udf;
import dev.udfbridge.duckdb.DataFiles;
import dev.udfbridge.duckdb.ReadOptions;
import dev.udfbridge.error.CancelledException;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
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
    this.bridge = options.workers.toBuilder().build();
    this.warmUp = new FutureTask<>(this::startWorkers, null);
    Thread starter = new Thread(warmUp, "udf-bridge-warm-up");
    starter.setDaemon(true);
    starter.start();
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
    String second = options.function.second;
    return apply(read(options.input), second == null ? null : read(second));
  }

  /** The job on input that is read into memory now. It can run until this is closed. */
  Pipeline inMemory() {
    String second = options.function.second;
    return apply(load(options.input), second == null ? null : load(second));
  }

  /** The rows that one run gives to workers, where that is cheap to know. */
  OptionalLong countRows() {
    return options.function.second == null
        ? DataFiles.countRows(options.input, reading)
        : OptionalLong.empty();
  }

  private Pipeline read(String input) {
    return bridge.from(DataFiles.read(input, reading, bridge.allocator()));
  }

  private Pipeline load(String input) {
    Table table = read(input).toTable();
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
