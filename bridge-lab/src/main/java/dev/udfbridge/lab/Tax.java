package dev.udfbridge.lab;

import dev.udfbridge.Udf;
import dev.udfbridge.error.SetupException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one job in every {@link Way}, checks that the results are equal, and itemises the time. The
 * input and two results are held in memory, and the function is called many times for each row.
 */
public final class Tax {
  final Workload workload;
  @Nullable Udf twin;
  @Nullable String sql;
  int repeats = 5;
  int sampleRows = 2000;
  int workers = 1;
  int inFlight = 1;
  Consumer<String> progress = message -> {};

  private Tax(Workload workload) {
    this.workload = workload;
  }

  public static Tax of(Workload workload) {
    return new Tax(workload);
  }

  /** A vectorised function that computes the same. */
  public Tax twin(Udf vectorised) {
    twin = vectorised;
    return this;
  }

  /** SQL that computes the same, as for {@link Comparison#withSql}. */
  public Tax sql(String expression) {
    sql = expression;
    return this;
  }

  /** The timed runs of each way, after its warm-up. Default: 5. */
  public Tax repeats(int count) {
    repeats = Limits.repeats(count);
    return this;
  }

  /** The first rows on which {@link Way#ROUND_TRIP} is measured. Default: 2,000. */
  public Tax sampleRows(int rows) {
    sampleRows = Limits.within(rows, 1, 1_000_000, "The size of the sample");
    return this;
  }

  /** Default: 1. With more, phases overlap, and a bill may exceed its wall time. */
  public Tax workers(int count) {
    workers = count;
    return this;
  }

  /** Default: 1. With more, phases overlap, and a bill may exceed its wall time. */
  public Tax batchesInFlight(int most) {
    inFlight = most;
    return this;
  }

  /** Tells {@code listener} of each stage as it starts. */
  public Tax onProgress(Consumer<String> listener) {
    progress = listener;
    return this;
  }

  /**
   * Measures every way. A failure of the function on our own worker, of the twin or of the SQL is
   * thrown; a way that this Python or this mode does not allow is reported as skipped.
   *
   * @throws SetupException if the input has no rows
   */
  public TaxReport run() {
    try (Bench bench = new Bench(workload)) {
      if (bench.rows == 0) {
        throw new SetupException(
            "The input has no rows, so there is nothing to time. Give it some.");
      }
      return new TaxRace(this, bench).run();
    }
  }
}
