package dev.udfbridge.error;

import org.jspecify.annotations.Nullable;

/** The job was cancelled, its thread was interrupted, or its bridge was closed. */
public final class CancelledException extends BridgeException {
  public CancelledException(String problem) {
    this(problem, null);
  }

  public CancelledException(String problem, @Nullable Throwable cause) {
    super(null, problem, cause);
  }

  @Override
  public int exitStatus() {
    return 130;
  }
}
