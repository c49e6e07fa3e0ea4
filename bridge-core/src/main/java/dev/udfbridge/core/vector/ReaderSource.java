package dev.udfbridge.core.vector;

import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.InputException;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** The batches of an Arrow reader, which this owns. */
final class ReaderSource implements BatchSource {
  /** The reader of the C data interface, which is neither public nor a dependency. */
  private static final String C_STREAM_READER = "org.apache.arrow.c.ArrowArrayStreamReader";

  private final ArrowReader reader;
  private final BufferAllocator allocator;
  private final Dictionaries dictionaries;
  private final List<Field> encoded;
  private final List<Field> schema;

  /** Whether the reader is known to load each batch into new buffers. Any other may refill them. */
  private final boolean share;

  /** Decoding can multiply a batch's size, so one with dictionaries is given in parts. */
  private final int partRows;

  private @Nullable BatchView loaded;
  private int given;
  private boolean ended;
  private boolean closed;

  private ReaderSource(ArrowReader reader, BufferAllocator allocator) throws IOException {
    this.reader = reader;
    this.allocator = allocator;
    dictionaries = new Dictionaries(reader);
    encoded = reader.getVectorSchemaRoot().getSchema().getFields();
    schema = encoded.stream().map(dictionaries::decode).toList();
    share =
        reader instanceof ArrowStreamReader
            || reader instanceof ArrowFileReader
            || reader instanceof SourceReader
            || reader.getClass().getName().equals(C_STREAM_READER);
    boolean decodes = encoded.stream().anyMatch(Dictionaries::areIn);
    partRows = decodes ? BatchLimit.DEFAULT.rows() : Integer.MAX_VALUE;
  }

  static ReaderSource open(ArrowReader reader, BufferAllocator allocator) {
    try {
      return new ReaderSource(reader, allocator);
    } catch (IOException | RuntimeException e) {
      try {
        reader.close();
      } catch (IOException | RuntimeException second) {
        e.addSuppressed(second);
      }
      throw e instanceof IOException io ? failure(io) : (RuntimeException) e;
    }
  }

  @Override
  public List<Field> schema() {
    return schema;
  }

  @Override
  public @Nullable Batch next() {
    if (loaded == null || given == loaded.rows()) {
      loaded = load();
      given = 0;
    }
    if (loaded == null) {
      return null;
    }
    Spans part = Spans.of(given, Math.min(partRows, loaded.rows() - given));
    try (Scratch scratch = new Scratch(allocator)) {
      for (int i = 0; i < schema.size(); i++) {
        Column column = new Copier(loaded.column(i), share).copy(part, scratch);
        scratch.add(schema.get(i), dictionaries.decode(encoded.get(i), column, scratch));
      }
      given += part.rows();
      return scratch.finish(part.rows());
    }
  }

  private @Nullable BatchView load() {
    // Should the reader fail, it has already released the buffers of the last view.
    loaded = null;
    try {
      ended = ended || !reader.loadNextBatch();
      if (ended) {
        return null;
      }
      VectorSchemaRoot root = reader.getVectorSchemaRoot();
      return new BatchView(root.getFieldVectors(), root.getRowCount());
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static RuntimeException failure(IOException e) {
    if (e instanceof ClosedByInterruptException) {
      return new CancelledException("The thread was interrupted while it read the input.", e);
    }
    return new InputException(
        "The Arrow input cannot be read: %s. Check that it is whole, and is Arrow data."
            .formatted(Objects.toString(e.getMessage(), e.toString())),
        e);
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      ended = true;
      loaded = null;
      try {
        reader.close();
      } catch (IOException e) {
        throw failure(e);
      }
    }
  }
}
