package dev.udfbridge.engine.call;

import dev.udfbridge.error.BridgeException;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/** Inputs that wait for a worker, and then for each its result or its {@link BridgeException}. */
final class Request extends CompletableFuture<Object[]> {
  final Object[] inputs;

  /** The place of its first input in the caller's list, or -1 for a single call. */
  final int first;

  /** Whether a scalar function may be called again to find a bad row. */
  final boolean repeats;

  Request(Object[] inputs, int first, boolean repeats) {
    this.inputs = inputs;
    this.first = first;
    this.repeats = repeats;
  }

  boolean isSingle() {
    return first < 0;
  }

  /** Gives every input this error, unless the request is over already. */
  void fail(BridgeException error) {
    Object[] errors = new Object[inputs.length];
    Arrays.fill(errors, error);
    complete(errors);
  }
}
