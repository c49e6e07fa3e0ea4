package dev.udfbridge.lab.trace;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.udfbridge.core.protocol.Reply;
import dev.udfbridge.core.protocol.ReplyDecoder;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One worker's task: its first bytes in each direction, and when each message passed. */
final class Conversation implements AutoCloseable {
  private static final int KEPT_BYTES = 4 << 20;
  private static final int KEPT_EVENTS = 200_000;

  /** Something that Java sent or received, at a time counted from the start of the trace. */
  record Event(long nanos, String name, long bytes, Reply.@Nullable Progress progress) {}

  /** The bytes in one direction. */
  static final class Direction {
    private final ByteArrayOutputStream kept = new ByteArrayOutputStream();
    private final List<List<Long>> ends = new ArrayList<>();
    private long total;

    private void add(byte[] bytes, long nanos) {
      // Past the limit, the last entry stands for all the rest.
      if (ends.size() > KEPT_EVENTS) {
        ends.remove(ends.size() - 1);
      }
      kept.write(bytes, 0, Math.min(bytes.length, KEPT_BYTES - kept.size()));
      total += bytes.length;
      ends.add(List.of(total, nanos));
    }

    byte[] kept() {
      return kept.toByteArray();
    }

    /** JSON: where each piece ended, and when it passed. */
    String log() {
      return ends.toString();
    }
  }

  final long worker;
  final Direction sent = new Direction();
  final Direction received = new Direction();
  final List<Event> sends = new ArrayList<>();
  final List<Event> replies = new ArrayList<>();
  private @Nullable ReplyDecoder decoder;
  private long now;

  Conversation(long worker) {
    this.worker = worker;
  }

  /** The first bytes are the init. */
  void add(boolean toWorker, byte[] bytes, long nanos) {
    now = nanos;
    (toWorker ? sent : received).add(bytes, nanos);
    if (decoder == null) {
      // Only our worker is sent this key, and only it extends the protocol.
      boolean ours = new String(bytes, ISO_8859_1).contains("udfbridge.pandasTypes");
      decoder = new ReplyDecoder(ours, this::onReply);
      note(sends, "init", bytes.length, null);
    } else if (toWorker) {
      note(sends, "input", bytes.length, null);
    } else {
      decoder.feed(Unpooled.wrappedBuffer(bytes));
    }
  }

  private void onReply(Reply reply) {
    if (reply instanceof Reply.Output output) {
      note(replies, "results", output.data().readableBytes(), null);
    } else if (reply instanceof Reply.Progress progress) {
      note(replies, "progress", 0, progress);
    } else {
      note(replies, reply instanceof Reply.Trailer ? "trailer" : "error", 0, null);
    }
    Reply.discard(reply);
  }

  private void note(List<Event> events, String name, long bytes, Reply.@Nullable Progress times) {
    if (events.size() < KEPT_EVENTS) {
      events.add(new Event(now, name, bytes, times));
    }
  }

  @Override
  public void close() {
    if (decoder != null) {
      decoder.close();
    }
  }
}
