package dev.udfbridge.engine.run;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A step's input, kept until it has been answered so that a new crossing can take it up again. */
abstract sealed class Replay implements AutoCloseable permits BatchReplay, GroupReplay {
  private boolean inputFailed;

  /** A crossing over all that has not been dropped, in batches of up to {@code rows}. */
  abstract Crossing open(int rows, Job run);

  /** Forgets the oldest rows, or the oldest groups of grouped input. */
  abstract void drop(long count);

  /** Whether any input has yet to be dropped. Ask only between crossings. */
  abstract boolean hasMore();

  /** Whether the input itself has thrown, as when an earlier step's worker was killed. */
  final boolean inputFailed() {
    return inputFailed;
  }

  final <T> @Nullable T read(Supplier<@Nullable T> input) {
    inputFailed = true;
    T next = input.get();
    inputFailed = false;
    return next;
  }

  /** Closes the input. */
  @Override
  public abstract void close();
}
