package dev.udfbridge.core.protocol;

import dev.udfbridge.core.vector.Batch;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** A serializer's sending half: writes a stream of batches as a worker reads it. One thread. */
public interface InputEncoder {
  void begin(ByteBuf out);

  /** Borrows {@code batch}, whose columns are in canonical form. */
  void write(Batch batch, ByteBuf out);

  /**
   * The bytes that {@link #write} would give, as a view of the batch's own memory, or null if they
   * must be copied. The caller releases the view, and holds the batch until that is freed.
   */
  default @Nullable ByteBuf view(Batch batch) {
    return null;
  }

  void end(ByteBuf out);
}
