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
 */
final class Cancellation implements TaskInterruptListener {
  interface Call<T> {
    T run() throws IOException;
  }

  private @Nullable String reason;
  private @Nullable Thread inEngine;

  /** Runs a call of the engine. Ours is the only code that we interrupt. */
  <T> T during(Call<T> call) {
    enter();
    try {
      return call.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      leave();
    }
  }

  private synchronized void enter() {
    if (reason != null) {
      throw new TaskKilledException(reason);
    }
    inEngine = Thread.currentThread();
  }

  private synchronized void leave() {
    inEngine = null;
    if (reason != null) {
      var unused = Thread.interrupted();
    }
  }

  @Override
  public synchronized void onTaskInterrupted(TaskContext context, String why) {
    reason = why;
    if (inEngine != null) {
      inEngine.interrupt();
    }
  }
}
