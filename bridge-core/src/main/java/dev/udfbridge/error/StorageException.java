package dev.udfbridge.error;

import org.jspecify.annotations.Nullable;

/** An output or spill file could not be written: free some space or choose another folder. */
public final class StorageException extends BridgeException {
  public StorageException(String problem) {
    this(problem, null);
  }

  public StorageException(String problem, @Nullable Throwable cause) {
    super(null, problem, cause);
  }

  @Override
  public int exitStatus() {
    return 2;
  }
}
