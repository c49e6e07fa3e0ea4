package dev.udfbridge.core.protocol;

import dev.udfbridge.core.vector.Batch;
import org.jspecify.annotations.Nullable;

/** A serializer's receiving half, for the output of one task. One thread. */
public interface OutputDecoder {
  /**
   * Borrows {@code output} and gives its rows, which the caller closes; null for a message that
   * holds none, such as a schema.
   *
   * @throws java.io.UncheckedIOException if the bytes are malformed
   * @throws dev.udfbridge.error.ValueException if a result does not fit its type
   */
  @Nullable Batch decode(Reply.Output output);

  /** The column that held the latest result that did not fit, or -1 if that is unknown. */
  default int failedColumn() {
    return -1;
  }
}
