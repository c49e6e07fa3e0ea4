package dev.udfbridge.engine.run;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.ArrayList;
import java.util.List;

/**
 * The buffers of one feed's parcels. Each is used again once the socket has let go of it: it is
 * then still in the cache, whereas Netty would clear a new block for each large one.
 */
final class SendBuffers implements AutoCloseable {
  private static final int MOST_KEPT_BYTES = 32 << 20;

  private final List<ByteBuf> kept = new ArrayList<>();

  /** A buffer for one use, with room for about {@code bytes}. The caller releases it. */
  static ByteBuf single(long bytes) {
    return ByteBufAllocator.DEFAULT.directBuffer(room(bytes));
  }

  /** An empty buffer with room for about {@code bytes}. The caller releases it. */
  ByteBuf take(long bytes) {
    long keptBytes = 0;
    for (int i = 0; i < kept.size(); i++) {
      ByteBuf buffer = kept.get(i);
      boolean free = buffer.refCnt() == 1;
      if (free && buffer.capacity() >= room(bytes)) {
        return buffer.clear().retain();
      } else if (free) {
        kept.remove(i--).release();
      } else {
        keptBytes += buffer.capacity();
      }
    }
    // With some to spare, as the next batch may be a little larger.
    ByteBuf fresh = single(bytes + bytes / 8);
    if (keptBytes + fresh.capacity() <= MOST_KEPT_BYTES) {
      kept.add(fresh.retain());
    }
    return fresh;
  }

  private static int room(long bytes) {
    return (int) Math.min(bytes + 1024, 1 << 26);
  }

  @Override
  public void close() {
    kept.forEach(ByteBuf::release);
    kept.clear();
  }
}
