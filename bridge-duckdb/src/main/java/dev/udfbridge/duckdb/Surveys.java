package dev.udfbridge.duckdb;

import dev.udfbridge.core.process.Processes;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Surveys CSV files side by side, since DuckDB gives a file only one thread for each 32 MiB. */
final class Surveys {
  /** Each holds a buffer or two of 32 MiB. */
  private static final int MOST_AT_ONCE = 8;

  private Surveys() {}

  /** In the files' order. Of those that cannot be read, the first is reported. */
  static List<CsvSurvey> of(List<Path> paths, Database database, ReadOptions options) {
    int cores = Runtime.getRuntime().availableProcessors();
    ExecutorService threads =
        Executors.newFixedThreadPool(Math.min(MOST_AT_ONCE, cores), Database::thread);
    try {
      List<Future<CsvSurvey>> begun =
          paths.stream()
              .map(path -> threads.submit(() -> survey(path, database, options)))
              .toList();
      List<CsvSurvey> surveys = new ArrayList<>();
      for (Path path : paths) {
        surveys.add(await(begun.get(surveys.size()), path));
      }
      return surveys;
    } finally {
      stop(threads);
    }
  }

  private static CsvSurvey survey(Path path, Database database, ReadOptions options)
      throws IOException, SQLException {
    try (Database own = database.connectAgain()) {
      own.stopOptimising();
      return CsvSurvey.of(new CsvFile(path, options, database), database, own, options);
    }
  }

  private static CsvSurvey await(Future<CsvSurvey> survey, Path path) {
    try {
      return survey.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Failures.unreadable(path, e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw Failures.unreadable(path, Objects.requireNonNullElse(e.getCause(), e));
    }
  }

  /** The database and its folder must outlast every survey. */
  private static void stop(ExecutorService threads) {
    threads.shutdownNow();
    Processes.uninterruptibly(
        Duration.ofDays(1), nanos -> threads.awaitTermination(nanos, TimeUnit.NANOSECONDS));
  }
}
