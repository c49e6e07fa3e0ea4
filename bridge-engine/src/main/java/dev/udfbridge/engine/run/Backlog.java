package dev.udfbridge.engine.run;

import dev.udfbridge.core.net.Connection;
import dev.udfbridge.core.protocol.Reply.Progress;
import java.util.ArrayDeque;

/** How far a worker is behind its input, and so whether to send it more. */
sealed interface Backlog {
  /**
   * Notes a parcel that ends {@code sent} bytes into the task, and gives its end for the ledger.
   */
  long add(Parcel parcel, long sent);

  /** Notes that the worker has read up to {@code after}, with {@code replied} bytes on the way. */
  default void onProgress(Progress before, Progress after, long replied) {}

  /** How many parcels the worker has yet to finish. */
  int load();

  boolean hasRoom(long sent);

  /** Whether the worker may be waiting for input. */
  boolean isStarved(long sent);

  /** Whether the worker surely has something to do. */
  boolean isBusy(long sent);

  /** How long the worker can go on with nothing sent to it and nothing read from it. */
  long spareNanos();

  /** Our worker reports after each parcel how far it has read, and how long that took. */
  final class Reported implements Backlog {
    /** Past this much unread input, a worker is sent only one parcel ahead. */
    private static final long DEPTH_BYTES = 8 << 20;

    /** So it is past this much work: a longer queue would only keep work from other workers. */
    private static final long DEPTH_NANOS = 25_000_000;

    private record Unread(long end, int rows, boolean open) {}

    private final ArrayDeque<Unread> unread = new ArrayDeque<>();
    private final Connection connection;
    private final int inFlight;
    private int pieces;
    private long unreadRows;
    private long consumed;

    // What has been finished since the last whole parcel: the pieces of a group are timed as one.
    private long finishedRows;
    private long finishedNanos;

    private double rowNanos = DEPTH_NANOS;

    /** The least of recent parcels' times: one that was kept off its core only seems slow. */
    private long quickNanos = DEPTH_NANOS;

    private long parcelReplyBytes;
    private long heardAt;

    Reported(Connection connection, int inFlight) {
      this.connection = connection;
      this.inFlight = inFlight;
    }

    @Override
    public long add(Parcel parcel, long sent) {
      unread.add(new Unread(sent, parcel.rows, parcel.open));
      unreadRows += parcel.rows;
      pieces += parcel.open ? 1 : 0;
      return sent;
    }

    @Override
    public void onProgress(Progress before, Progress after, long replied) {
      consumed = after.consumed();
      heardAt = System.nanoTime();
      finishedNanos += after.busyNanos() - before.busyNanos();
      while (!unread.isEmpty() && unread.element().end <= consumed) {
        Unread finished = unread.remove();
        unreadRows -= finished.rows;
        finishedRows += finished.rows;
        if (finished.open) {
          pieces--;
        } else {
          learn(replied);
        }
      }
    }

    private void learn(long replied) {
      rowNanos = (double) finishedNanos / Math.max(1, finishedRows);
      quickNanos = Math.min(finishedNanos, quickNanos + quickNanos / 8 + 1_000);
      parcelReplyBytes = replied;
      finishedRows = 0;
      finishedNanos = 0;
    }

    @Override
    public int load() {
      return unread.size();
    }

    @Override
    public boolean hasRoom(long sent) {
      boolean quick = whole() == 0 || unreadRows * rowNanos < DEPTH_NANOS;
      boolean deep = quick && sent - consumed < DEPTH_BYTES;
      return deep ? whole() < inFlight : unread.size() < Math.min(inFlight, 2);
    }

    /** The pieces of a group count as one, or a worker would have no next group to go on with. */
    private int whole() {
      return unread.size() - pieces;
    }

    @Override
    public boolean isStarved(long sent) {
      return consumed >= sent;
    }

    @Override
    public boolean isBusy(long sent) {
      return !isStarved(sent);
    }

    @Override
    public long spareNanos() {
      // The oldest parcel may be all but done, and a worker stops when its replies fill the socket.
      long fitting = connection.capacity() / Math.max(1, parcelReplyBytes);
      long unheard = System.nanoTime() - heardAt;
      return whole() < 3 ? 0 : Math.max(0, Math.min(whole() - 1, fitting) * quickNanos - unheard);
    }
  }

  /** The stock worker reports nothing, so it is fed for as long as its socket takes data. */
  record Guessed(Connection connection, Ledger ledger) implements Backlog {
    @Override
    public long add(Parcel parcel, long sent) {
      return ledger.rows() + parcel.rows;
    }

    @Override
    public int load() {
      return ledger.unanswered() + (connection.takesData() ? 0 : 1);
    }

    @Override
    public boolean hasRoom(long sent) {
      return connection.takesData();
    }

    @Override
    public boolean isStarved(long sent) {
      return connection.takesData();
    }

    @Override
    public boolean isBusy(long sent) {
      return load() > 0;
    }

    @Override
    public long spareNanos() {
      return 0;
    }
  }
}
