package dev.udfbridge.engine.run;

import dev.udfbridge.core.process.Processes;
import dev.udfbridge.core.protocol.InputEncoder;
import dev.udfbridge.core.vector.Batch;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * The buffers of one feed's parcels. Each is used again once the socket has let go of it: it is
 * then still in the cache, whereas Netty would clear a new block for each large one.
 */
final class SendBuffers implements AutoCloseable {
  private static final int MOST_KEPT_BYTES = 32 << 20;

  /** A socket lets go of what it has not sent as soon as it is closed. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private record Loan(ByteBuf view, Batch batch) implements AutoCloseable {
    @Override
    public void close() {
      view.release();
      batch.close();
    }
  }

  private final List<ByteBuf> kept = new ArrayList<>();
  private final List<Loan> loans = new ArrayList<>();

  /** A buffer for one use, with room for about {@code bytes}. The caller releases it. */
  static ByteBuf single(long bytes) {
    return ByteBufAllocator.DEFAULT.directBuffer(room(bytes));
  }

  /** The bytes of one batch, which it borrows. The caller releases them. */
  ByteBuf encode(Batch batch, InputEncoder encoder) {
    endLoans();
    ByteBuf view = encoder.view(batch);
    if (view != null) {
      loans.add(new Loan(view, batch.share()));
      return view.retain();
    }
    ByteBuf copy = take(batch.bytes());
    try {
      encoder.write(batch, copy);
      return copy.retain();
    } finally {
      copy.release();
    }
  }

  /** Ends those that the socket has let go of, and says whether that is all. */
  private boolean endLoans() {
    for (int i = 0; i < loans.size(); i++) {
      if (loans.get(i).view.refCnt() == 1) {
        loans.remove(i--).close();
      }
    }
    return loans.isEmpty();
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

  /** Waits for the sockets of killed workers to close, as they may still read lent memory. */
  @Override
  public void close() {
    Processes.uninterruptibly(
        PATIENCE,
        nanos -> {
          for (long end = System.nanoTime() + nanos; !endLoans() && System.nanoTime() < end; ) {
            Thread.sleep(1);
          }
          return loans.isEmpty();
        });
    kept.forEach(ByteBuf::release);
    kept.clear();
  }
}
