package dev.udfbridge.engine.group;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Spreads a step of a sort over all cores: the workers have nothing to do until it ends. */
final class Cores {
  private Cores() {}

  /** Throws a part's failure only once all parts have ended, as they read borrowed memory. */
  static void each(int parts, IntConsumer part) {
    AtomicReference<Throwable> failure = new AtomicReference<>();
    IntStream.range(0, parts)
        .parallel()
        .forEach(
            i -> {
              try {
                part.accept(i);
              } catch (RuntimeException | Error e) {
                failure.set(e);
              }
            });
    if (failure.get() instanceof Error error) {
      throw error;
    } else if (failure.get() instanceof RuntimeException exception) {
      throw exception;
    }
  }
}
