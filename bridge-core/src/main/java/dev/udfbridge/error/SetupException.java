package dev.udfbridge.error;

import org.jspecify.annotations.Nullable;

/** The job could not start: mend its options, its code or its Python environment. */
public final class SetupException extends BridgeException {
  public SetupException(String problem) {
    this(problem, null);
  }

  public SetupException(String problem, @Nullable Throwable cause) {
    super(null, problem, cause);
  }

  @Override
  public int exitStatus() {
    return 2;
  }
}
