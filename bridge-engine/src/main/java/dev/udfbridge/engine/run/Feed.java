package dev.udfbridge.engine.run;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** Cuts a step's input into encoded parcels. Closing it closes the input. */
interface Feed extends AutoCloseable {
  /** Writes what each worker reads before its first parcel. */
  void begin(ByteBuf out);

  /** The next parcel, which the caller closes, or null at the end. */
  @Nullable Parcel next();

  /** Writes what each worker reads after its last parcel. */
  void end(ByteBuf out);

  @Override
  void close();
}
