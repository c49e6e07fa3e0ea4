package dev.udfbridge.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.util.TaskInterruptListener;
import org.jspecify.annotations.Nullable;

/**
 * Passes the kill of a task on to the engine, which listens for an interrupt. Spark itself may only
 * set a flag, and a function that hangs would then hold its worker and its slot for ever.
 *
 * <p>One interrupt is not enough. Spark's task threads ignore {@code interrupt()} while another
 * call of it is under way, so one that wakes quickly and restores its own flag loses it. The
 * interrupt is therefore repeated until the thread has left the engine, which it cannot enter
 * again.
 */
final class Cancellation implements TaskInterruptListener {
  interface Call<T> {
    T run() throws IOException;
  }

  private static final long REPEAT_MILLIS = 50;

  private @Nullable String reason;
  private @Nullable Thread inEngine;

  /** Runs a call of the engine, which a kill interrupts. */
  <T> T during(Call<T> call) {
    enter();
    try {
      return unchecked(call);
    } finally {
      leave();
    }
  }

  /** Runs Spark's code from within {@link #during}. Whether to interrupt that is Spark's choice. */
  <T> T apart(Call<T> call) {
    leave();
    check();
    T result = unchecked(call);
    enter();
    return result;
  }

  /** Spark's iterators throw IOExceptions too, which the engine would take for bad Arrow data. */
  private static <T> T unchecked(Call<T> call) {
    try {
      return call.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Throws if the task has been killed. */
  private synchronized void check() {
    if (reason != null) {
      throw new TaskKilledException(reason);
    }
  }

  private synchronized void enter() {
    check();
    inEngine = Thread.currentThread();
  }

  private synchronized void leave() {
    if (reason != null && inEngine != null) {
      var unused = Thread.interrupted();
    }
    inEngine = null;
  }

  /** It must not wait: Spark holds a lock that all tasks share. */
  @Override
  public synchronized void onTaskInterrupted(@Nullable TaskContext context, String why) {
    reason = why;
    if (inEngine != null) {
      Thread canceller = new Thread(this::interruptUntilLeft, "udf-bridge-cancel");
      canceller.setDaemon(true);
      canceller.start();
    }
  }

  private synchronized void interruptUntilLeft() {
    try {
      while (inEngine != null) {
        inEngine.interrupt();
        wait(REPEAT_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
