package dev.udfbridge.duckdb;

import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.CancelledException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Lets a writer work on a thread of its own, beside the caller's thread, which alone may read the
 * rows. The writer gets copies, since a reader may write its next batch over the last.
 */
final class Handover extends ArrowReader {
  /** Borrows the batches and their allocator. Any one thread at a time may read them. */
  interface Writer {
    void write(ArrowReader batches, BufferAllocator allocator) throws IOException, SQLException;
  }

  /** The feeder waits while the batches that nobody has taken hold this much. */
  private static final long MOST_BYTES = 8 << 20;

  private static final int MOST_BATCHES = 64;

  /** A batch's columns, and then each of its dictionaries. */
  private record Copy(List<ArrowRecordBatch> parts) implements AutoCloseable {
    long bytes() {
      return parts.stream().mapToLong(ArrowRecordBatch::computeBodyLength).sum();
    }

    @Override
    public void close() {
      parts.forEach(ArrowRecordBatch::close);
    }
  }

  private final Rows rows;
  private final Schema schema;
  private final List<Long> dictionaryIds;

  // Guarded by this.
  private final Deque<Copy> waiting = new ArrayDeque<>();
  private long waitingBytes;
  private boolean fed;
  private boolean closed;

  private Handover(Rows rows, Schema schema, BufferAllocator allocator) {
    super(allocator);
    this.rows = rows;
    this.schema = schema;
    this.dictionaryIds = List.copyOf(rows.dictionaryIds());
  }

  /**
   * Returns or fails only once the writer has ended, and so has let go of its file. If the rows
   * fail, the writer sees their end.
   *
   * @param schema what the writer is told: in message form, with the layout of the rows
   */
  static void run(Rows rows, Schema schema, Writer writer) throws IOException {
    try (BufferAllocator allocator = new RootAllocator()) {
      Handover batches = new Handover(rows, schema, allocator);
      var writing = CompletableFuture.runAsync(() -> batches.lendTo(writer), Database::start);
      try {
        batches.feed();
      } finally {
        writing.exceptionally(reportedBelow -> null).join();
      }
      check(writing);
    }
  }

  private void lendTo(Writer writer) {
    try (Handover batches = this) {
      writer.write(batches, allocator);
    } catch (IOException | SQLException e) {
      throw new CompletionException(e);
    }
  }

  private static void check(CompletableFuture<Void> writing) throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException();
    }
    try {
      writing.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof BridgeException known) {
        throw known;
      }
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new IOException(cause.getMessage(), cause);
    }
  }

  private void feed() {
    try {
      while (awaitRoom() && rows.next()) {
        put(copy());
      }
    } finally {
      endFeed();
    }
  }

  private Copy copy() {
    Copy copy = new Copy(new ArrayList<>());
    try {
      copy.parts.add(copy(rows.batch()));
      for (long id : dictionaryIds) {
        copy.parts.add(copy(Vectors.alone(rows.reader().lookup(id).getVector())));
      }
      return copy;
    } catch (RuntimeException | Error e) {
      copy.close();
      throw e;
    }
  }

  private ArrowRecordBatch copy(VectorSchemaRoot root) {
    List<ArrowBuf> buffers = new ArrayList<>();
    try (ArrowRecordBatch lent = new VectorUnloader(root).getRecordBatch()) {
      for (ArrowBuf from : lent.getBuffers()) {
        ArrowBuf to = allocator.buffer(from.readableBytes());
        buffers.add(to);
        to.setBytes(0, from, from.readerIndex(), from.readableBytes());
        to.writerIndex(from.readableBytes());
      }
      return new ArrowRecordBatch(
          lent.getLength(),
          lent.getNodes(),
          buffers,
          lent.getBodyCompression(),
          lent.getVariadicBufferCounts(),
          true);
    } finally {
      buffers.forEach(ArrowBuf::close);
    }
  }

  private synchronized boolean awaitRoom() {
    try {
      while (waitingBytes >= MOST_BYTES || waiting.size() >= MOST_BATCHES) {
        wait();
      }
      return !closed;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancelledException("Interrupted while writing the result.", e);
    }
  }

  private synchronized void put(Copy copy) {
    if (closed) {
      copy.close();
    } else {
      waiting.add(copy);
      waitingBytes += copy.bytes();
      notifyAll();
    }
  }

  private synchronized void endFeed() {
    fed = true;
    notifyAll();
  }

  private synchronized @Nullable Copy take() throws InterruptedIOException {
    try {
      while (waiting.isEmpty() && !fed && !closed) {
        wait();
      }
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    }
    Copy copy = waiting.poll();
    waitingBytes -= copy == null ? 0 : copy.bytes();
    notifyAll();
    return copy;
  }

  @Override
  protected Schema readSchema() {
    return schema;
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    prepareLoadNextBatch();
    try (Copy copy = take()) {
      if (copy == null) {
        return false;
      }
      new VectorLoader(getVectorSchemaRoot()).load(copy.parts.get(0));
      for (int i = 0; i < dictionaryIds.size(); i++) {
        VectorSchemaRoot values = Vectors.alone(lookup(dictionaryIds.get(i)).getVector());
        new VectorLoader(values).load(copy.parts.get(i + 1));
      }
      return true;
    }
  }

  @Override
  public long bytesRead() {
    return 0;
  }

  @Override
  protected synchronized void closeReadSource() {
    closed = true;
    waiting.forEach(Copy::close);
    waiting.clear();
    waitingBytes = 0;
    notifyAll();
  }
}
