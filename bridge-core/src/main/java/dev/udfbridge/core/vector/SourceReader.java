package dev.udfbridge.core.vector;

import java.io.IOException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/** A batch source as an Arrow reader, whose root takes its own holds on each batch's buffers. */
final class SourceReader extends ArrowReader {
  private final BatchSource source;
  private long bytesRead;

  SourceReader(BatchSource source, BufferAllocator allocator) {
    super(allocator);
    this.source = source;
  }

  @Override
  public synchronized boolean loadNextBatch() throws IOException {
    VectorSchemaRoot root = getVectorSchemaRoot();
    root.clear();
    try (Batch batch = source.next();
        Scratch scratch = new Scratch(allocator)) {
      if (batch == null) {
        return false;
      }
      for (int i = 0; i < batch.width(); i++) {
        Columns.load(root.getVector(i), Columns.of(batch.vector(i)), scratch);
      }
      root.setRowCount(batch.rows());
      bytesRead += batch.bytes();
      return true;
    } catch (OutOfMemoryException e) {
      throw Allocators.overLimit(e);
    }
  }

  /** From another thread, this first makes the reading thread fail, and waits for it to leave. */
  @Override
  public void close(boolean closeSource) throws IOException {
    source.cancel();
    synchronized (this) {
      super.close(closeSource);
    }
  }

  @Override
  public synchronized long bytesRead() {
    return bytesRead;
  }

  @Override
  protected Schema readSchema() {
    return new Schema(source.schema());
  }

  @Override
  protected void closeReadSource() {
    source.close();
  }
}
