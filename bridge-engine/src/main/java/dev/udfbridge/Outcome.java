package dev.udfbridge;

import dev.udfbridge.error.BridgeException;
import org.jspecify.annotations.Nullable;

/**
 * What became of one input: a value, which may be null, or an error.
 *
 * @param value null if the function returned None, or failed
 * @param error null if it succeeded
 */
public record Outcome<I, O>(@Nullable I input, @Nullable O value, @Nullable BridgeException error) {
  public boolean failed() {
    return error != null;
  }

  /** The value; or throws the error. */
  public @Nullable O get() {
    if (error != null) {
      throw error;
    }
    return value;
  }
}
