package dev.udfbridge.core.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.google.flatbuffers.FlatBufferBuilder;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ReplyDecoderTest {
  private static final String TRAILER = "fffffffd" + "00".repeat(48) + "ffffffff";
  private static final String CLEAN_TRAILER = TRAILER + "00000000 fffffffc";
  private static final String PROGRESS = "ffffffec" + "%016x".repeat(5).formatted(1, 2, 3, 4, 5);
  private static final String ARROW_OUTPUT = "fffffffa";
  private static final String ARROW_END = "ffffffff 00000000";

  /** The header of an Arrow message whose body is said to have this length. */
  private static String arrowHeader(long bodyLength) {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    builder.finish(
        Message.createMessage(builder, MetadataVersion.V5, MessageHeader.NONE, 0, bodyLength, 0));
    byte[] metadata = builder.sizedByteArray();
    return "ffffffff%08x%s"
        .formatted(Integer.reverseBytes(metadata.length), HexFormat.of().formatHex(metadata));
  }

  private static byte[] bytes(String... hex) {
    return HexFormat.of().parseHex(String.join("", hex).replace(" ", ""));
  }

  /** Outputs appear as the hex of their data. Every size of piece must give the same replies. */
  private static List<Object> decode(boolean extended, byte[] bytes) {
    List<Object> whole = decode(extended, bytes, Integer.MAX_VALUE);
    for (int piece : new int[] {1, 3, 17}) {
      assertThat(decode(extended, bytes, piece)).as("in pieces of %d", piece).isEqualTo(whole);
    }
    return whole;
  }

  private static List<Object> decode(boolean extended, byte[] bytes, int piece) {
    List<Object> replies = new ArrayList<>();
    List<ByteBuf> fed = new ArrayList<>();
    Consumer<Reply> collect =
        reply -> {
          replies.add(reply instanceof Reply.Output out ? ByteBufUtil.hexDump(out.data()) : reply);
          Reply.discard(reply);
        };
    try (ReplyDecoder decoder = new ReplyDecoder(extended, collect)) {
      for (int at = 0; at < bytes.length; at += piece) {
        fed.add(Unpooled.copiedBuffer(bytes, at, Math.min(piece, bytes.length - at)));
        decoder.feed(fed.get(fed.size() - 1));
      }
    }
    assertThat(fed).allMatch(buffer -> buffer.refCnt() == 0, "is released");
    return replies;
  }

  @Test
  void pickledFramesEndWithATrailer() {
    assertThat(decode(false, bytes("00000002 8005", "00000001 2e", CLEAN_TRAILER)))
        .containsExactly("8005", "2e", new Reply.Trailer(true));
  }

  @Test
  void anArrowStreamMayHoldProgress() {
    byte[] task =
        bytes(
            ARROW_OUTPUT,
            arrowHeader(0),
            PROGRESS,
            arrowHeader(2),
            "abcd",
            ARROW_END,
            CLEAN_TRAILER);
    assertThat(decode(true, task))
        .containsExactly("", new Reply.Progress(1, 2, 3, 4, 5), "abcd", new Reply.Trailer(true));
  }

  @Test
  void accumulatorsAreSkippedAndUnreadInputMakesTheTrailerUnclean() {
    assertThat(decode(false, bytes(TRAILER, "00000002 00000001 2e 00000000", "ffffffff")))
        .containsExactly(new Reply.Trailer(false));
  }

  @Test
  void onlyOurWorkerSendsDetailAfterAnError() {
    String error = "fffffffe 00000002 c3a9";
    assertThat(decode(false, bytes(error))).containsExactly(new Reply.Failure("é", null));
    assertThat(decode(true, bytes(ARROW_OUTPUT, error, "00000002 7b7d", CLEAN_TRAILER)))
        .containsExactly(new Reply.Failure("é", "{}"), new Reply.Trailer(true));
  }

  @Test
  void anUnfinishedFrameGivesNothingHoweverLongItClaimsToBe() {
    assertThat(decode(false, bytes("00000003 8005"))).isEmpty();
    assertThat(decode(false, bytes("40000000 8005"))).isEmpty();
  }

  static Stream<Arguments> forgeries() {
    return Stream.of(
        arguments("a frame past the limit", "40000001"),
        arguments("an empty frame", "00000000"),
        arguments("an unknown marker", "ffffff00"),
        arguments("progress from the stock worker", PROGRESS),
        arguments("a huge traceback", "fffffffe 7fffffff"),
        arguments("a negative traceback", "fffffffe fffffffb"),
        arguments("a huge accumulator", TRAILER + "00000001 7fffffff"),
        arguments("an Arrow message outside a stream", arrowHeader(0)),
        arguments("a stream inside a stream", ARROW_OUTPUT + ARROW_OUTPUT),
        arguments("a pickle inside a stream", ARROW_OUTPUT + "00000001 2e"),
        arguments("a trailer inside a stream", ARROW_OUTPUT + CLEAN_TRAILER),
        arguments("huge metadata", ARROW_OUTPUT + "ffffffff ffffff7f"),
        arguments(
            "metadata that points outside itself", ARROW_OUTPUT + "ffffffff 04000000 ffffff7f"),
        arguments("a huge body", ARROW_OUTPUT + arrowHeader(1L << 32)),
        arguments("a negative body", ARROW_OUTPUT + arrowHeader(-8)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("forgeries")
  void aForgeryIsReportedOnceAndNothingAfterItIsRead(String what, String hex) {
    assertThat(decode(false, bytes(hex, "00000001 2e", CLEAN_TRAILER)))
        .as(what)
        .singleElement()
        .isInstanceOf(Reply.Garbled.class);
  }

  @Test
  void damageAnywhereNeverThrowsOrLeaks() {
    byte[] task = bytes(ARROW_OUTPUT, arrowHeader(2), "abcd", PROGRESS, ARROW_END, CLEAN_TRAILER);
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      byte[] damaged = task.clone();
      damaged[random.nextInt(task.length)] = (byte) random.nextInt();
      List<Object> replies = decode(true, damaged, 1 + random.nextInt(40));
      assertThat(replies.stream().dropWhile(reply -> !(reply instanceof Reply.Garbled)))
          .hasSizeLessThanOrEqualTo(1);
    }
  }
}
