package dev.udfbridge.duckdb;

import dev.udfbridge.error.BridgeException;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Passes on another reader's batches, checked but not copied, and tells a listener of its failure.
 */
final class RelayReader extends ArrowReader {
  private final ArrowReader source;
  private final Consumer<FieldVector> check;
  private final Consumer<BridgeException> onFailure;
  private @Nullable AutoCloseable owner;

  /** With an owner, closing this closes the source and then the owner. Without, it is borrowed. */
  RelayReader(
      ArrowReader source,
      @Nullable AutoCloseable owner,
      Consumer<FieldVector> check,
      Consumer<BridgeException> onFailure,
      BufferAllocator allocator) {
    super(allocator);
    this.source = source;
    this.owner = owner;
    this.check = check;
    this.onFailure = onFailure;
  }

  @Override
  protected Schema readSchema() throws IOException {
    return Fields.messageSchema(source);
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    prepareLoadNextBatch();
    try {
      if (!source.loadNextBatch()) {
        return false;
      }
    } catch (BridgeException e) {
      onFailure.accept(e);
      throw e;
    }
    source.getVectorSchemaRoot().getFieldVectors().forEach(check);
    loadRecordBatch(new VectorUnloader(source.getVectorSchemaRoot()).getRecordBatch());
    for (long id : getDictionaryIds()) {
      Vectors.share(source.lookup(id).getVector(), lookup(id).getVector());
    }
    return true;
  }

  @Override
  public long bytesRead() {
    return source.bytesRead();
  }

  @Override
  protected void closeReadSource() throws IOException {
    AutoCloseable last = owner;
    owner = null;
    try {
      AutoCloseables.close(last == null ? null : source, last);
    } catch (Exception e) {
      throw new IOException(e);
    }
  }
}
