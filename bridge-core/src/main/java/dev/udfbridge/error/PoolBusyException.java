package dev.udfbridge.error;

import org.jspecify.annotations.Nullable;

/** No worker came free in time, or the queue is full: try again later or add workers. */
public final class PoolBusyException extends BridgeException {
  public PoolBusyException(String problem) {
    this(problem, null);
  }

  public PoolBusyException(String problem, @Nullable Throwable cause) {
    super(null, problem, cause);
  }

  @Override
  public int exitStatus() {
    return 2;
  }
}
