package dev.udfbridge.lab.replay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.udfbridge.WireListener;
import dev.udfbridge.core.protocol.Marker;
import dev.udfbridge.core.protocol.Reply;
import dev.udfbridge.core.protocol.ReplyDecoder;
import dev.udfbridge.error.SetupException;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Keeps one worker's init, and the input that it has not finished. Java writes each batch, pack of
 * groups or piece of a large group in one go, so the pieces need no decoding.
 */
final class Recorder implements WireListener, AutoCloseable {
  /** What ends the input or cancels the task is this short at most, and no batch is. */
  private static final int ENDING_BYTES = 12;

  /** Input that can be run by itself, and where in the task it ends. */
  private static final class Unit {
    final List<byte[]> pieces = new ArrayList<>();
    long end;
  }

  private final ReplyDecoder decoder = new ReplyDecoder(true, this::onReply);
  private final Deque<Unit> units = new ArrayDeque<>();
  private byte[] init = {};
  private long sent;
  private long consumed;
  private boolean failed;

  @Override
  public synchronized void bytes(long worker, boolean toWorker, byte[] bytes) {
    if (!toWorker) {
      decoder.feed(Unpooled.wrappedBuffer(bytes));
      return;
    }
    sent += bytes.length;
    int marker = ByteBuffer.wrap(bytes).getInt();
    if (marker == Marker.INIT) {
      start(bytes);
    } else if (bytes.length > ENDING_BYTES) {
      if (!continuesGroup(marker)) {
        forget();
        units.add(new Unit());
      }
      units.getLast().pieces.add(bytes);
      units.getLast().end = sent;
    }
  }

  private void start(byte[] bytes) {
    // Only our worker is sent this key, and only it says how far it has got.
    if (init.length > 0 || !new String(bytes, ISO_8859_1).contains("udfbridge.pandasTypes")) {
      throw new SetupException(
          "A replay follows one step on one of our own workers. Build the bridge with workers(1), and leave out --worker pyspark.");
    }
    init = bytes;
  }

  /** A batch starts with an Arrow message, and so does every piece of a group but its first. */
  private boolean continuesGroup(int marker) {
    return marker == Marker.ARROW_MESSAGE
        && !units.isEmpty()
        && ByteBuffer.wrap(units.getLast().pieces.get(0)).getInt() != Marker.ARROW_MESSAGE;
  }

  private void onReply(Reply reply) {
    failed |= reply instanceof Reply.Failure;
    if (reply instanceof Reply.Progress progress && !failed) {
      consumed = progress.consumed();
    }
    Reply.discard(reply);
  }

  /** The last is kept even if it is done with: an iterator may fail after its input has ended. */
  private void forget() {
    while (units.size() > 1 && units.element().end <= consumed) {
      units.remove();
    }
  }

  /** The init, then the input that the worker was on. Empty if it was sent no task. */
  synchronized List<byte[]> suspect() {
    forget();
    List<byte[]> task = new ArrayList<>(init.length == 0 ? List.of() : List.of(init));
    if (!units.isEmpty()) {
      task.addAll(units.element().pieces);
    }
    return task;
  }

  /** Whether the worker itself reported a failure. */
  synchronized boolean sawFailure() {
    return failed;
  }

  @Override
  public synchronized void close() {
    decoder.close();
  }
}
