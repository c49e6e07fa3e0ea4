package dev.udfbridge;

import dev.udfbridge.engine.call.Invoker;
import dev.udfbridge.error.BridgeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A Python function as a Java one. Thread-safe: make one with {@link Bridge#function} and keep it.
 * Single calls that arrive while the workers are busy share a batch. A failure is a {@link
 * BridgeException}, and the function serves on after any of them.
 */
public final class UdfFunction<I, O> implements Function<I, O>, AutoCloseable {
  private final Invoker invoker;

  UdfFunction(Invoker invoker) {
    this.invoker = invoker;
  }

  /** The result for one input; null for None. Interrupting the thread cancels the call. */
  @Override
  public @Nullable O apply(@Nullable I input) {
    return cast(invoker.call(input));
  }

  /**
   * As {@link #apply}, but it returns at once, and every failure is in the future. Cancelling that
   * cancels the call. Leave the input unchanged until it is complete.
   */
  @SuppressWarnings("unchecked") // The invoker reads its results as O.
  public CompletableFuture<O> applyAsync(@Nullable I input) {
    return (CompletableFuture<O>) invoker.callAsync(input);
  }

  /**
   * The results in order, computed in batches on all workers.
   *
   * @throws BridgeException the first row's that failed
   */
  @SuppressWarnings("unchecked") // The invoker reads its results as O.
  public List<O> applyAll(Collection<? extends I> inputs) {
    Object[] results = invoker.callAll(inputs.toArray(), false);
    return (List<O>) Collections.unmodifiableList(Arrays.asList(results));
  }

  /**
   * An outcome for each input, in order: a bad row has its own error, and the others succeed.
   *
   * <p>A row function is called once for each row. A scalar function is called again on the halves
   * of a batch that fails. An iterator function's error, a worker's death and a timeout go to every
   * row of their batch.
   *
   * @throws BridgeException only if the queue is full, or the call is cancelled
   */
  @SuppressWarnings("unchecked") // The array holds only the inputs.
  public List<Outcome<I, O>> tryAll(Collection<? extends I> inputs) {
    Object[] given = inputs.toArray();
    Object[] results = invoker.callAll(given, true);
    List<Outcome<I, O>> outcomes = new ArrayList<>(given.length);
    for (int i = 0; i < given.length; i++) {
      outcomes.add(
          results[i] instanceof BridgeException error
              ? new Outcome<>((I) given[i], null, error)
              : new Outcome<>((I) given[i], cast(results[i]), null));
    }
    return Collections.unmodifiableList(outcomes);
  }

  @SuppressWarnings("unchecked") // The invoker reads its results as O.
  private @Nullable O cast(@Nullable Object result) {
    return (O) result;
  }

  /** Gives the workers back. Calls that are waiting or running are cancelled. */
  @Override
  public void close() {
    invoker.close();
  }
}
