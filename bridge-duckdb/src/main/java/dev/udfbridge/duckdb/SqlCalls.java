package dev.udfbridge.duckdb;

import dev.udfbridge.error.BridgeException;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The calls that DuckDB's threads are making on one connection, and how the latest ones failed.
 * DuckDB flattens an exception into text, so the text carries a ticket by which to find it again.
 */
final class SqlCalls {
  /** One call of a function on a chunk. */
  interface Call {
    void run() throws IOException;
  }

  private static final int REMEMBERED = 16;

  // Each thread that is in a call, with the other thread's failure that has cut it short, if any.
  private final Map<Thread, @Nullable Failed> running = new HashMap<>();
  private final Deque<Failed> failures = new ArrayDeque<>();

  /** Runs a call. Its failure stops the others, for which DuckDB would wait however long. */
  void run(Call call) throws IOException {
    enter();
    try {
      call.run();
    } catch (BridgeException e) {
      throw fail(e);
    } finally {
      leave();
    }
  }

  private synchronized void enter() {
    running.put(Thread.currentThread(), null);
  }

  private synchronized Failed fail(BridgeException cause) {
    Failed earlier = running.get(Thread.currentThread());
    if (earlier != null) {
      return earlier;
    }
    Failed failed = new Failed(cause);
    failures.push(failed);
    if (failures.size() > REMEMBERED) {
      failures.removeLast();
    }
    for (var other : running.entrySet()) {
      if (other.getValue() == null && !other.getKey().equals(Thread.currentThread())) {
        other.setValue(failed);
        other.getKey().interrupt();
      }
    }
    return failed;
  }

  private synchronized void leave() {
    if (running.remove(Thread.currentThread()) != null) {
      // The interrupt was ours, and the thread may be the user's.
      Thread.interrupted();
    }
  }

  /** The failure that made a statement throw this, if it was a function's. */
  synchronized Optional<BridgeException> behind(Throwable thrown) {
    String text = String.valueOf(thrown.getMessage());
    // This is all that the driver says when a streamed query fails in its first rows.
    boolean lost = text.endsWith("Invalid result set");
    for (Failed failed : failures) {
      if (text.contains(failed.ticket) || (lost && !failed.claimed)) {
        failures.forEach(each -> each.claimed = true);
        return Optional.of(failed.failure);
      }
    }
    return Optional.empty();
  }

  /** The driver takes the printed stack trace for the message, so that is all this prints. */
  private static final class Failed extends RuntimeException {
    private final BridgeException failure;
    private final String ticket = "[failure " + UUID.randomUUID() + "]";
    private boolean claimed;

    Failed(BridgeException failure) {
      super(null, null, false, false);
      this.failure = failure;
    }

    @Override
    public void printStackTrace(PrintWriter out) {
      out.print(ticket + " " + failure.getMessage());
    }
  }
}
