package dev.udfbridge.core.vector;

import dev.udfbridge.error.StorageException;
import org.apache.arrow.memory.OutOfMemoryException;

/** Words the failure of a user's Arrow allocator, wherever work returns to the user. */
public final class Allocators {
  private Allocators() {}

  public static StorageException overLimit(OutOfMemoryException e) {
    return new StorageException(
        "The job passed the limit of its Arrow allocator (%s). Raise that limit, or lower the batch size or the spill budget."
            .formatted(e.getMessage()),
        e);
  }
}
