package dev.udfbridge.core.protocol;

import dev.udfbridge.core.vector.Batch;
import io.netty.buffer.ByteBuf;

/** A serializer's sending half: writes a stream of batches as a worker reads it. One thread. */
public interface InputEncoder {
  void begin(ByteBuf out);

  /** Borrows {@code batch}, whose columns are in canonical form. */
  void write(Batch batch, ByteBuf out);

  void end(ByteBuf out);
}
