package dev.udfbridge.engine.group;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Spreads a step of a sort over all cores: the workers have nothing to do until it ends. */
final class Cores {
  private Cores() {}

  /** Throws a part's failure only once all parts have ended, as they read borrowed memory. */
  static void each(int parts, IntConsumer part) {
    AtomicReference<RuntimeException> failure = new AtomicReference<>();
    IntStream.range(0, parts)
        .parallel()
        .forEach(
            i -> {
              try {
                part.accept(i);
              } catch (RuntimeException e) {
                failure.set(e);
              }
            });
    if (failure.get() != null) {
      throw failure.get();
    }
  }
}
