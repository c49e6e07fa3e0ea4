package dev.udfbridge.error;

import org.jspecify.annotations.Nullable;

/** The input cannot be read, or can be read in two ways: mend the file or say how to read it. */
public final class InputException extends BridgeException {
  public InputException(String problem) {
    this(problem, null);
  }

  public InputException(String problem, @Nullable Throwable cause) {
    super(null, problem, cause);
  }

  @Override
  public int exitStatus() {
    return 2;
  }
}
