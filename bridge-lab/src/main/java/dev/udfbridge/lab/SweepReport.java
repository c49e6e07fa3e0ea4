package dev.udfbridge.lab;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a {@link Sweep} found. */
public record SweepReport(String function, long rows, List<Run> runs, Recommendation recommendation)
    implements Report {
  private static final int KILLED = 137;

  /**
   * One setting and its outcome.
   *
   * @param serializer null for the function's own
   * @param workers null for the workload's own number
   * @param status the exit status that {@code udf-bridge run} would give
   * @param seconds the wall time, start-up aside; null if the run failed
   * @param rowsPerSecond 0 if the run failed
   * @param memory the largest worker's, from the workers' start
   */
  public record Run(
      int maxRecordsPerBatch,
      @Nullable Long memoryCapBytes,
      @Nullable String serializer,
      @Nullable Integer workers,
      int status,
      @Nullable String error,
      @Nullable Double seconds,
      double rowsPerSecond,
      long peakWorkerBytes,
      int memoryKills,
      List<Point> memory) {

    /** Whether it ended because a worker was killed for memory. */
    public boolean killed() {
      return status == KILLED;
    }

    long cap() {
      return memoryCapBytes == null ? Long.MAX_VALUE : memoryCapBytes;
    }

    /** Such as {@code pickle, 2 workers}. */
    String crew() {
      String count = workers == null ? "default workers" : Figures.count(workers, "worker");
      return (serializer == null ? "" : serializer + ", ") + count;
    }
  }

  /** The most that a worker held in a short step of time. */
  public record Point(double seconds, long bytes) {}

  /**
   * @param run its position in {@link #runs}; null if no run lived with headroom
   * @param options that run's setting, as options of {@code udf-bridge run}
   */
  public record Recommendation(@Nullable Integer run, @Nullable String options, String reason) {}

  /** A line for each run. No cell can be a formula in a spreadsheet. */
  public String csv() {
    StringBuilder csv =
        new StringBuilder(
            "max_records_per_batch,memory_cap_bytes,serializer,workers,status,seconds,"
                + "rows_per_second,peak_worker_bytes,memory_kills,error\n");
    for (Run run : runs) {
      @Nullable Object[] cells = {
        run.maxRecordsPerBatch,
        run.memoryCapBytes,
        run.serializer,
        run.workers,
        run.status,
        run.seconds,
        Math.round(run.rowsPerSecond),
        run.peakWorkerBytes,
        run.memoryKills,
        run.error == null ? null : textCell(run.error)
      };
      csv.append(
          Arrays.stream(cells)
              .map(cell -> cell == null ? "" : cell.toString())
              .collect(Collectors.joining(",", "", "\n")));
    }
    return csv.toString();
  }

  /**
   * On one line, and with an apostrophe before whatever could start a formula. That includes the
   * text after a semicolon, at which spreadsheets in many countries start a new cell.
   */
  private static String textCell(String text) {
    String line = TextPage.visible(text).replaceAll("(^|;)(?=[\\s\"]*[=+@-])", "$1'");
    return '"' + line.replace("\"", "\"\"") + '"';
  }
}
