package dev.udfbridge.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.arrow.ArrowWriter;
import org.jspecify.annotations.Nullable;

/** Spark's rows as Arrow batches, made by the writer that PySpark's own batches come from. */
final class RowBatches extends ArrowReader {
  private final Iterator<InternalRow> rows;
  private final Schema schema;
  private final Options options;
  private @Nullable ArrowWriter writer;
  private long bytesRead;
  private boolean closed;

  RowBatches(Iterator<InternalRow> rows, Schema schema, Options options, BufferAllocator parent) {
    super(parent.newChildAllocator("Spark's rows", 0, Long.MAX_VALUE));
    this.rows = rows;
    this.schema = schema;
    this.options = options;
  }

  @Override
  public boolean loadNextBatch() {
    try {
      if (writer == null) {
        writer = ArrowWriter.create(getVectorSchemaRoot());
      }
      return fill(writer) > 0;
    } catch (IOException e) {
      // Spark's iterators throw these too, and the engine would take them for bad Arrow data.
      throw new UncheckedIOException(e);
    }
  }

  private int fill(ArrowWriter batch) {
    batch.reset();
    int count = 0;
    while (count < options.batchRows() && (count == 0 || !isFull(batch)) && rows.hasNext()) {
      batch.write(rows.next());
      count++;
    }
    batch.finish();
    bytesRead += batch.sizeInBytes();
    return count;
  }

  /** Measuring visits every column, so it waits until the buffers could hold that much. */
  private boolean isFull(ArrowWriter batch) {
    return allocator.getAllocatedMemory() >= options.batchBytes()
        && batch.sizeInBytes() >= options.batchBytes();
  }

  @Override
  public long bytesRead() {
    return bytesRead;
  }

  @Override
  protected Schema readSchema() {
    return schema;
  }

  /** A second close does nothing. */
  @Override
  public void close() {
    try {
      if (!closed) {
        closed = true;
        super.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  protected void closeReadSource() {
    allocator.close();
  }
}
