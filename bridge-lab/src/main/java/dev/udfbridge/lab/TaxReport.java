package dev.udfbridge.lab;

import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Tax} found.
 *
 * @param resultsEqual whether no way that ran gave other rows than the rest
 */
public record TaxReport(
    String function, long rows, int repeats, int workers, boolean resultsEqual, List<Line> ways)
    implements Report {

  /**
   * One way.
   *
   * @param result {@code equal}, {@code close} (floats agree to ten digits), {@code differs},
   *     {@code skipped}, {@code failed}, or {@code floor} for the function alone
   * @param detail how it differs, or why it was not measured
   * @param rows the input rows that it was measured on
   * @param crossings the batches of one run
   * @param bytes what one run sent and received
   * @param nanosPerRow the wall time; null if it was not measured
   * @param bill nanoseconds for each row, by phase. {@code other} is the rest of the wall time
   */
  public record Line(
      Way way,
      String label,
      String result,
      @Nullable String detail,
      long rows,
      long crossings,
      long bytes,
      @Nullable Spread nanosPerRow,
      Map<String, Double> bill) {

    static Line unmeasured(Way way, String label, String result, String reason) {
      return new Line(way, label, result, reason, 0, 0, 0, null, Map.of());
    }

    double median() {
      return nanosPerRow == null ? 0 : nanosPerRow.median();
    }
  }

  /** A way to run a job, in the order of a report. */
  public enum Way {
    /** One row is sent, and its result awaited, before the next. Measured on a sample. */
    ROUND_TRIP,
    /** The unmodified {@code pyspark.worker}; pickled rows for a row or table function. */
    STOCK_WORKER,
    /** Our worker, with pickled batches. */
    PICKLE,
    /** Our worker, with Arrow batches. */
    ARROW,
    /** The user's vectorised version of the function. */
    TWIN,
    /** The user's SQL, in DuckDB. */
    SQL,
    /** A plain Python loop that calls the function on arguments in memory. */
    FUNCTION_ALONE
  }

  /** The least, the median and the greatest of repeated measurements. */
  public record Spread(double min, double median, double max) {
    static Spread of(DoubleStream values) {
      double[] sorted = values.sorted().toArray();
      int last = sorted.length - 1;
      return new Spread(sorted[0], (sorted[last / 2] + sorted[(last + 1) / 2]) / 2, sorted[last]);
    }
  }
}
