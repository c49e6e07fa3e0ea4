package dev.udfbridge.engine.run;

import java.time.Duration;

/** Counts the time that a worker has spent on its present batch or group. */
final class Deadline {
  private long checked = System.nanoTime();
  private long spent;
  private long group = -1;

  /** The worker has finished something, or has been given work after having none. */
  void restart() {
    checked = System.nanoTime();
    spent = 0;
  }

  /** Packed groups each have the whole limit, so a new group number restarts the count. */
  void onGroup(long number) {
    if (number != group) {
      group = number;
      restart();
    }
  }

  /** Whether the limit has passed. The time since the last check counts only if {@code working}. */
  boolean passed(Duration limit, boolean working) {
    long now = System.nanoTime();
    spent += working ? now - checked : 0;
    checked = now;
    return spent > limit.toNanos();
  }
}
