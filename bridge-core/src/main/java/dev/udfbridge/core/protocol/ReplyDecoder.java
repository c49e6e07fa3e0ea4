package dev.udfbridge.core.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.apache.arrow.flatbuf.Message;

/**
 * Turns a worker's bytes into replies. It knows no socket.
 *
 * <p>Each step names how many bytes it needs and what to do with them. Nothing is allocated on the
 * word of a length, so memory grows only with the bytes that really arrive.
 */
public final class ReplyDecoder implements AutoCloseable {
  private static final int MAX_TEXT_BYTES = 16 << 20;

  private final boolean extended;
  private final Consumer<Reply> replies;
  private final ByteQueue input = new ByteQueue();
  private int needed;
  private Consumer<ByteBuf> step = bytes -> {};
  private boolean inArrowStream;
  private boolean garbled;

  /** Decodes our worker's extensions too if {@code extended}. */
  public ReplyDecoder(boolean extended, Consumer<Reply> replies) {
    this.extended = extended;
    this.replies = replies;
    expectMarker();
  }

  /** Takes ownership of {@code bytes}, and passes on each reply that they complete. */
  public void feed(ByteBuf bytes) {
    input.add(bytes);
    while (!garbled && input.size() >= needed) {
      ByteBuf taken = input.take(needed);
      try {
        step.accept(taken);
      } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
        garbled = true;
        replies.accept(new Reply.Garbled(e.getMessage() == null ? e.toString() : e.getMessage()));
      } finally {
        taken.release();
      }
    }
    if (garbled) {
      input.close();
    }
  }

  private void onMarker(int marker) {
    if (marker == Marker.PROGRESS && extended) {
      expect(5 * Long.BYTES, this::onProgress);
    } else if (marker == Marker.ARROW_MESSAGE && inArrowStream) {
      expect(Integer.BYTES, bytes -> onArrowLength(bytes.readIntLE()));
    } else if (marker == Marker.ARROW_OUTPUT && !inArrowStream) {
      inArrowStream = true;
      expectMarker();
    } else if (marker == Marker.ERROR) {
      inArrowStream = false;
      expectText(this::onTraceback);
    } else if (marker == Marker.TRAILER && (extended || !inArrowStream)) {
      inArrowStream = false; // A cancelled task leaves its stream open.
      // Six counters and a marker that we have no use for, then the number of accumulators.
      expect(6 * Long.BYTES + Integer.BYTES, times -> expectInt(this::skipAccumulators));
    } else if (marker > 0 && !inArrowStream) {
      expect(
          bounded(marker, Marker.MAX_FRAME_BYTES), data -> emit(new Reply.Pickled(data.retain())));
    } else {
      throw new IllegalArgumentException("it sent " + marker + " where a message should start");
    }
  }

  private void onProgress(ByteBuf in) {
    emit(
        new Reply.Progress(
            in.readLong(), in.readLong(), in.readLong(), in.readLong(), in.readLong()));
  }

  private void onArrowLength(int length) {
    if (length == 0) {
      inArrowStream = false;
      expectMarker();
    } else {
      expect(bounded(length, MAX_TEXT_BYTES), this::onArrowMetadata);
    }
  }

  private void onArrowMetadata(ByteBuf bytes) {
    ByteBuffer metadata = ByteBuffer.wrap(ByteBufUtil.getBytes(bytes));
    long bodyLength = Message.getRootAsMessage(metadata).bodyLength();
    expect(
        bounded(bodyLength, Marker.MAX_FRAME_BYTES),
        body -> emit(new Reply.ArrowMessage(metadata, body.retain())));
  }

  private void onTraceback(String traceback) {
    if (extended) {
      expectText(detail -> emit(new Reply.Failure(traceback, detail)));
    } else {
      emit(new Reply.Failure(traceback, null));
    }
  }

  private void skipAccumulators(int left) {
    if (left <= 0) {
      expectInt(last -> emit(new Reply.Trailer(last == Marker.END_OF_TASK)));
    } else {
      expectInt(size -> expect(bounded(size, MAX_TEXT_BYTES), bytes -> skipAccumulators(left - 1)));
    }
  }

  private void emit(Reply reply) {
    expectMarker();
    replies.accept(reply);
  }

  private void expectMarker() {
    expectInt(this::onMarker);
  }

  private void expectText(Consumer<String> then) {
    expectInt(
        size -> expect(bounded(size, MAX_TEXT_BYTES), text -> then.accept(text.toString(UTF_8))));
  }

  private void expectInt(IntConsumer then) {
    expect(Integer.BYTES, bytes -> then.accept(bytes.readInt()));
  }

  private void expect(int count, Consumer<ByteBuf> then) {
    needed = count;
    step = then;
  }

  private static int bounded(long length, int limit) {
    if (length < 0 || length > limit) {
      throw new IllegalArgumentException(
          "it announced a frame of " + length + " bytes, where the limit is " + limit);
    }
    return (int) length;
  }

  /** Releases the bytes of an unfinished reply. */
  @Override
  public void close() {
    garbled = true;
    input.close();
  }
}
