package dev.udfbridge.engine.run;

import dev.udfbridge.core.memory.Gauge;
import dev.udfbridge.core.memory.Overrun;
import dev.udfbridge.core.protocol.Reply;

/**
 * Holds a worker's results back until its memory has been checked since they arrived. So a job that
 * passes its cap dies on every run, however short the spike, and gives no result from after it.
 *
 * <p>A check costs as much as a twentieth of the quickest batch. The kernel's mark persists, so one
 * check covers all that has arrived, and a busy worker's results may wait for the next few. None is
 * needed while the last reading is too fresh for the limit to have been reached since.
 */
final class MemoryGate {
  private static final long PATIENCE_NANOS = 2_000_000;

  /** Well within a worker's window, so that waiting results never leave it without input. */
  private static final int MOST_WAITING = 10;

  private final Gauge gauge;
  private final boolean strict;
  private long checkedAt = System.nanoTime();
  private boolean news;
  private int waiting;
  private long finished = -1; // The first report only says that start-up is over.
  private long kept;

  // Of the batches since the last check, the slowest: where it starts, and its time.
  private long slowestStart;
  private long slowestNanos;
  private long reportedAt;

  MemoryGate(Gauge gauge) {
    this.gauge = gauge;
    this.strict = gauge.limits().isStrict();
  }

  /** Notes that the worker has finished with the input between two reports. */
  void onProgress(Reply.Progress before, Reply.Progress after) {
    long nanos = after.busyNanos() - before.busyNanos();
    if (nanos > slowestNanos && before.consumed() > 0) {
      slowestNanos = nanos;
      slowestStart = before.consumed();
    }
    reportedAt = System.nanoTime();
    kept = gauge.bytes();
    finished++;
    waiting++;
  }

  /**
   * Whether all that has arrived may be used.
   *
   * @param arrived whether anything has since the last call
   * @param urgent whether no more may come until it is
   */
  boolean opens(boolean arrived, boolean urgent) {
    news |= arrived;
    if (!strict || !news) {
      return true;
    }
    if (gauge.safeNanos() > 0) {
      return pass();
    }
    return (urgent || waiting >= MOST_WAITING || System.nanoTime() - checkedAt >= PATIENCE_NANOS)
        && check();
  }

  /** Whether the worker has kept within its limits until now. If not, it has been killed. */
  boolean check() {
    return gauge.check() && pass();
  }

  private boolean pass() {
    checkedAt = System.nanoTime();
    kept = gauge.bytes();
    news = false;
    waiting = 0;
    slowestNanos = 0;
    return true;
  }

  /** Where the guilty batch starts. Filling memory takes time, so a past peak is the slowest's. */
  long suspect(Overrun overrun, long consumed, boolean working) {
    boolean earlier = overrun.past() && slowestNanos > overrun.nanoTime() - reportedAt;
    return slowestNanos > 0 && (earlier || !working) ? slowestStart : consumed;
  }

  long finished() {
    return Math.max(0, finished);
  }

  long kept() {
    return kept;
  }
}
