package dev.udfbridge.core.value;

import dev.udfbridge.core.vector.Batch;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;

/** Makes batches from rows of Java values. Several threads may use it at once. */
public final class BatchWriter {
  private final Columns columns;
  private final Columns.RowEncoder<List<?>> encoder;

  BatchWriter(Columns columns, List<JavaType> javaTypes) {
    this.columns = columns;
    encoder = columns.byPosition(javaTypes);
  }

  /** The columns of each batch. */
  public List<Field> schema() {
    return columns.fields();
  }

  /**
   * A batch of all these rows, which the caller closes.
   *
   * @throws dev.udfbridge.error.ValueException with its place in the list, if a value does not fit
   */
  public Batch write(List<Object[]> rows, BufferAllocator allocator) {
    List<CellWriter> writers = columns.newWriters();
    int count = 0;
    for (Object[] row : rows) {
      encoder.writeAt(count++, Arrays.asList(row), writers);
    }
    return Cells.finish(writers, count, allocator);
  }
}
