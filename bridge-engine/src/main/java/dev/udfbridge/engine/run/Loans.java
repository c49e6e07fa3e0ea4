package dev.udfbridge.engine.run;

import dev.udfbridge.core.process.Processes;
import dev.udfbridge.core.protocol.InputEncoder;
import dev.udfbridge.core.vector.Batch;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Holds the batches that sockets send straight from their memory, until they have been sent. */
final class Loans implements AutoCloseable {
  /** Only against a hang: a socket lets go of what it has not sent as soon as it is closed. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private record Loan(ByteBuf view, Batch batch) {}

  private final List<Loan> loans = new ArrayList<>();

  /** The encoded batch, which the caller releases, or null if it must be copied. Borrows it. */
  @Nullable ByteBuf lend(Batch batch, InputEncoder encoder) {
    endThoseSent();
    ByteBuf view = encoder.view(batch);
    if (view != null) {
      loans.add(new Loan(view.retain(), batch.share()));
    }
    return view;
  }

  /** True if none is left. */
  private boolean endThoseSent() {
    for (int i = 0; i < loans.size(); i++) {
      if (loans.get(i).view.refCnt() == 1) {
        Loan sent = loans.remove(i--);
        sent.view.release();
        sent.batch.close();
      }
    }
    return loans.isEmpty();
  }

  /** Waits for the sockets of killed workers to close, as they may still read lent memory. */
  @Override
  public void close() {
    Processes.uninterruptibly(
        PATIENCE,
        nanos -> {
          for (long end = System.nanoTime() + nanos; !endThoseSent() && System.nanoTime() < end; ) {
            Thread.sleep(1);
          }
          return loans.isEmpty();
        });
  }
}
