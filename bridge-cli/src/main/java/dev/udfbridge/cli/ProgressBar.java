package dev.udfbridge.cli;

import java.util.Locale;
import java.util.OptionalLong;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Shows how far a job has got, on a terminal, once it has run for more than a second. */
final class ProgressBar implements AutoCloseable {
  private static final int CELLS = 24;

  private final AtomicLong done = new AtomicLong();
  private final long start = System.nanoTime();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private volatile OptionalLong total = OptionalLong.empty();
  private boolean closed;

  /** {@code count} gives the rows to do, if known; it is asked only if the bar is ever drawn. */
  ProgressBar(Supplier<OptionalLong> count) {
    if (Console.isTerminal(2)) {
      var unusedCount = timer.schedule(() -> total = count.get(), 1, TimeUnit.SECONDS);
      var unusedDraw = timer.scheduleWithFixedDelay(this::draw, 1000, 200, TimeUnit.MILLISECONDS);
    }
  }

  void add(long rows) {
    done.addAndGet(rows);
  }

  private synchronized void draw() {
    if (!closed) {
      Console.status(line(done.get(), total, (System.nanoTime() - start) / 1e9));
    }
  }

  static String line(long rows, OptionalLong total, double seconds) {
    String counts = String.format(Locale.ROOT, "%,d rows, %,.0f a second", rows, rows / seconds);
    if (total.orElse(0) == 0) {
      return String.format(Locale.ROOT, "%s, %.0f s", counts, seconds);
    }
    double share = Math.min(1, (double) rows / total.getAsLong());
    String bar = "#".repeat((int) (share * CELLS));
    String left =
        rows == 0 ? "" : String.format(Locale.ROOT, ", %.0f s left", seconds / share - seconds);
    return String.format(
        Locale.ROOT, "[%-" + CELLS + "s] %3.0f%%  %s%s", bar, 100 * share, counts, left);
  }

  @Override
  public synchronized void close() {
    closed = true;
    timer.shutdownNow();
    Console.status("");
  }
}
