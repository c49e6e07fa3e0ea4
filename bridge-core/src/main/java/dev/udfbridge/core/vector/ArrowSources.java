package dev.udfbridge.core.vector;

import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;

/** Joins Arrow's own readers and roots to batch sources, in both directions. */
public final class ArrowSources {
  private ArrowSources() {}

  /**
   * The reader's batches, with dictionary columns decoded. Owns the reader, and closes it at once
   * if its schema cannot be read.
   */
  public static BatchSource of(ArrowReader reader, BufferAllocator allocator) {
    return ReaderSource.open(reader, allocator);
  }

  /** Copies of the roots. Each stays its owner's, who may refill it once the next is asked for. */
  public static BatchSource of(
      List<Field> schema, Iterable<VectorSchemaRoot> roots, BufferAllocator allocator) {
    return new RootSource(schema, roots, allocator);
  }

  /** A reader that shares the source's buffers. It owns the source, whose failures pass through. */
  public static ArrowReader reader(BatchSource source, BufferAllocator allocator) {
    return new SourceReader(source, allocator);
  }
}
