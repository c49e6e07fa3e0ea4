package dev.udfbridge;

import dev.udfbridge.engine.call.Invoker;
import dev.udfbridge.error.SetupException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How a typed function takes its calls. Immutable: each method returns a changed copy. */
public final class CallOptions {
  final Invoker.Options values;

  private CallOptions(
      @Nullable Duration deadline, int maxQueued, boolean warm, boolean repeatable) {
    this.values = new Invoker.Options(deadline, maxQueued, warm, repeatable);
  }

  /** No deadline, room for 10,000 waiting calls, and workers that start as they are needed. */
  public static CallOptions defaults() {
    return new CallOptions(null, 10_000, false, false);
  }

  /**
   * The longest time for one call, queueing and start-up included. Past it the call fails with a
   * {@link dev.udfbridge.error.FunctionTimeoutException}.
   */
  public CallOptions deadline(Duration limit) {
    if (limit.isNegative() || limit.isZero() || limit.toDays() > 36_500) {
      throw new SetupException(
          "A deadline must be above zero and under a century, not " + limit + ".");
    }
    return new CallOptions(limit, values.maxQueued(), values.warm(), values.repeatable());
  }

  /**
   * How many calls may wait for a worker. One more fails at once with a {@link
   * dev.udfbridge.error.PoolBusyException}.
   */
  public CallOptions maxQueued(int calls) {
    if (calls < 1) {
      throw new SetupException("The queue must hold at least one call, not " + calls + ".");
    }
    return new CallOptions(values.deadline(), calls, values.warm(), values.repeatable());
  }

  /** Starts every worker, and runs an iterator function's set-up, before the first call. */
  public CallOptions warmedUp() {
    return new CallOptions(values.deadline(), values.maxQueued(), true, values.repeatable());
  }

  /**
   * Says that a scalar function has no side effects. A batch that it fails on is then tried again
   * in halves, so that a bad row fails only its own call, not all that shared the batch. A row
   * function needs no such leave.
   */
  public CallOptions repeatable() {
    return new CallOptions(values.deadline(), values.maxQueued(), values.warm(), true);
  }
}
