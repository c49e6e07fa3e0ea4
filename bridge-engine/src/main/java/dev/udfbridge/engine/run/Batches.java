package dev.udfbridge.engine.run;

import dev.udfbridge.core.vector.ArrowSources;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.core.vector.Gather;
import dev.udfbridge.core.vector.Spans;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;

/** Puts the pieces of one result together. */
public final class Batches {
  private Batches() {}

  /** Borrows {@code pieces}; the caller closes the result. */
  public static Batch join(List<Field> schema, List<Batch> pieces, BufferAllocator allocator) {
    if (pieces.size() == 1) {
      return pieces.get(0).share();
    }
    Spans all = new Spans();
    for (int i = 0; i < pieces.size(); i++) {
      all.add(i, 0, pieces.get(i).rows());
    }
    return Gather.copy(schema, pieces, all, allocator);
  }

  /** A root that shares the buffers of {@code batch}, which it closes. The caller closes it. */
  public static VectorSchemaRoot toRoot(List<Field> schema, Batch batch, BufferAllocator memory) {
    BatchSource one = BatchSource.of(schema, batch::share, () -> {});
    try (batch) {
      // The reader holds nothing but its root.
      ArrowReader reader = ArrowSources.reader(one, memory);
      reader.loadNextBatch();
      return reader.getVectorSchemaRoot();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
