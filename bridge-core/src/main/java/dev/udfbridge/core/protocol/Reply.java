package dev.udfbridge.core.protocol;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Something that a worker sent, or that happened to its connection. */
public sealed interface Reply {

  /** Results in a serializer's form. Whoever takes one releases its {@code data}. */
  sealed interface Output extends Reply {
    ByteBuf data();
  }

  /** One frame of pickled results. */
  record Pickled(ByteBuf data) implements Output {}

  /** One message of the Arrow stream: its schema, or a batch whose body is {@code data}. */
  record ArrowMessage(ByteBuffer metadata, ByteBuf data) implements Output {}

  /**
   * Our worker is done with the first {@code consumed} bytes of the task, and wants more. The times
   * are totals for the task.
   */
  record Progress(
      long consumed, long decodeNanos, long functionNanos, long encodeNanos, long socketNanos)
      implements Reply {
    /** The {@code consumed} of a function that has returned and will read no more. */
    public static final long STOPPED = Long.MAX_VALUE;

    /** The time spent on batches, without that on the socket. */
    public long busyNanos() {
      return decodeNanos + functionNanos + encodeNanos;
    }
  }

  /** The task failed. Only our worker sends {@code detail}, which is JSON. */
  record Failure(String traceback, @Nullable String detail) implements Reply {}

  /** The task is over. Unless it ended cleanly, the worker cannot take another. */
  record Trailer(boolean clean) implements Reply {}

  /** The worker broke the protocol; nothing more is read from it. */
  record Garbled(String problem) implements Reply {}

  /** The worker's process or connection has ended. */
  record Closed() implements Reply {}

  /** Releases what a reply holds, if anything. */
  static void discard(Reply reply) {
    if (reply instanceof Output output) {
      output.data().release();
    }
  }
}
