package dev.udfbridge.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.udfbridge.core.protocol.Reply;
import dev.udfbridge.core.protocol.ReplyDecoder;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Feeds a worker's bytes to {@link ReplyDecoder}, which may never throw. */
final class Frames {
  private static final int SMALL_CHUNK = 7;

  private Frames() {}

  /** The input's first byte is odd for our worker, and even for PySpark's. */
  static boolean accepts(byte[] input) {
    if (input.length == 0) {
      return false;
    }
    boolean extended = (input[0] & 1) == 1;
    byte[] wire = Arrays.copyOfRange(input, 1, input.length);
    List<Object> replies = replies(wire, extended, input.length);
    assertThat(replies(wire, extended, SMALL_CHUNK)).isEqualTo(replies);
    return replies.contains(new Reply.Trailer(true)) && !replies.contains(Reply.Garbled.class);
  }

  /** Lends each reply to {@code listener}, and checks that every chunk is released in the end. */
  static void decode(byte[] wire, boolean extended, int chunkSize, Consumer<Reply> listener) {
    List<ByteBuf> chunks = new ArrayList<>();
    List<Reply> replies = new ArrayList<>();
    try (var decoder = new ReplyDecoder(extended, replies::add)) {
      for (int at = 0; at < wire.length; at += chunkSize) {
        ByteBuf chunk = Unpooled.copiedBuffer(wire, at, Math.min(chunkSize, wire.length - at));
        chunks.add(chunk);
        decoder.feed(chunk);
      }
      replies.forEach(listener);
    } finally {
      replies.forEach(Reply::discard);
    }
    assertThat(chunks).allMatch(chunk -> chunk.refCnt() == 0, "released");
  }

  private static List<Object> replies(byte[] wire, boolean extended, int chunkSize) {
    List<Object> replies = new ArrayList<>();
    decode(wire, extended, chunkSize, reply -> replies.add(comparable(reply)));
    return replies;
  }

  private static Object comparable(Reply reply) {
    if (reply instanceof Reply.Output output) {
      return ByteBufUtil.hexDump(output.data());
    }
    // The JVM drops the message of an exception that is thrown often, so the wording may vary.
    return reply instanceof Reply.Garbled ? Reply.Garbled.class : reply;
  }
}
