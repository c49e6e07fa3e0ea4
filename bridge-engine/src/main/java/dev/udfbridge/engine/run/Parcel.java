package dev.udfbridge.engine.run;

import io.netty.buffer.ByteBuf;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What goes to one worker at once, and what stays behind to meet its results. */
final class Parcel implements AutoCloseable {
  /** The position of its first row in the step's input. */
  final long firstRow;

  final int rows;

  /** Its bytes on the wire. */
  final int size;

  /** The keys of its groups, a row each; null if the input is not grouped. */
  final @Nullable GroupKeys keys;

  /** Whether the next parcel continues its group, and so must go to the same worker. */
  final boolean open;

  /** The columns that go beside its results; null if the results stand alone. */
  final Shelf.@Nullable Item held;

  private @Nullable ByteBuf bytes;

  // Where it lies in its worker's task, once it is sent.
  long end;
  long taskRow;
  long taskGroup;
  boolean answered;

  // What earlier pieces of its group have brought.
  long earlierRows;
  long earlierSize;

  /** Takes ownership of everything that it is given. */
  Parcel(
      ByteBuf bytes,
      long firstRow,
      int rows,
      Shelf.@Nullable Item held,
      @Nullable GroupKeys keys,
      boolean open) {
    this.bytes = bytes;
    this.size = bytes.readableBytes();
    this.firstRow = firstRow;
    this.rows = rows;
    this.held = held;
    this.keys = keys;
    this.open = open;
  }

  /** Hands over the encoded input, once. */
  ByteBuf takeBytes() {
    ByteBuf taken = Objects.requireNonNull(bytes);
    bytes = null;
    return taken;
  }

  /** How many groups end in this parcel. */
  int endedGroups() {
    return keys == null || open ? 0 : keys.count();
  }

  @Override
  public void close() {
    if (bytes != null) {
      takeBytes().release();
    }
    if (held != null) {
      held.close();
    }
    if (keys != null) {
      keys.close();
    }
  }
}
