package dev.udfbridge.core.process;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Bounded waits for clean-up, which must finish on an interrupted thread too. */
public final class Processes {
  /** Waits up to some nanoseconds for something, and says whether it happened. */
  @FunctionalInterface
  public interface Wait {
    boolean upTo(long nanos) throws InterruptedException;
  }

  private Processes() {}

  /** Whether the process ended in time. */
  public static boolean awaitExit(Process process, Duration limit) {
    return uninterruptibly(limit, nanos -> process.waitFor(nanos, TimeUnit.NANOSECONDS));
  }

  /** Runs a wait to its end or its limit, and leaves the thread's interrupt flag set if it was. */
  public static boolean uninterruptibly(Duration limit, Wait wait) {
    long deadline = System.nanoTime() + limit.toNanos();
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return wait.upTo(Math.max(1, deadline - System.nanoTime()));
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
