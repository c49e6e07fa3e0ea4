package dev.udfbridge.core.protocol;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Bytes as they arrived, handed out in other sizes with no copy. */
final class ByteQueue implements AutoCloseable {
  private final ArrayDeque<ByteBuf> chunks = new ArrayDeque<>();
  private long size;

  /** Takes ownership of {@code chunk}. */
  void add(ByteBuf chunk) {
    size += chunk.readableBytes();
    chunks.add(chunk);
  }

  long size() {
    return size;
  }

  /** The next {@code count} bytes, which must be there. The caller releases them. */
  ByteBuf take(int count) {
    size -= count;
    List<ByteBuf> parts = new ArrayList<>(2);
    for (int missing = count; missing > 0; ) {
      ByteBuf head = chunks.element();
      int taken = Math.min(missing, head.readableBytes());
      parts.add(taken == head.readableBytes() ? chunks.remove() : head.readRetainedSlice(taken));
      missing -= taken;
    }
    return parts.size() == 1 ? parts.get(0) : Unpooled.wrappedBuffer(parts.toArray(ByteBuf[]::new));
  }

  @Override
  public void close() {
    chunks.forEach(ByteBuf::release);
    chunks.clear();
    size = 0;
  }
}
