package dev.udfbridge.core.vector;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The copying kernel behind slice, concatenate, take, filter and lateral join. It keeps every Arrow
 * type as it is. Sources are borrowed, and may have any allocator; the caller closes each result.
 *
 * <p>An instance serves many copies from the same sources, and costs nothing per source in each.
 */
public final class Gather {
  private final List<Field> schema;
  private final BufferAllocator allocator;
  private final int[] sourceRows;
  private final List<Copier> copiers = new ArrayList<>();

  /**
   * Borrows the sources for as long as this is used. With {@code share}, a result that is one range
   * of a source shares that source's buffers where the layout allows, and so keeps them allocated.
   */
  public Gather(
      List<Field> schema, List<BatchView> sources, boolean share, BufferAllocator allocator) {
    this.schema = schema;
    this.allocator = allocator;
    sourceRows = sources.stream().mapToInt(BatchView::rows).toArray();
    for (int i = 0; i < schema.size(); i++) {
      Column shape = shapeOf(schema.get(i), allocator);
      Column[] columns = new Column[sources.size()];
      for (int source = 0; source < columns.length; source++) {
        columns[source] = sources.get(source).column(i);
        if (!columns[source].hasShapeOf(shape)) {
          throw new IllegalArgumentException("A vector is not laid out as " + schema.get(i));
        }
      }
      copiers.add(new Copier(shape, columns, share));
    }
  }

  /** These rows of the sources, in new buffers. With only NULLs to copy there need be no source. */
  public static Batch copy(
      List<Field> schema, List<Batch> sources, Spans spans, BufferAllocator allocator) {
    List<BatchView> views = sources.stream().map(BatchView::new).toList();
    return new Gather(schema, views, false, allocator).copy(spans);
  }

  /** A range of a batch, which shares its buffers where the layout allows. */
  public static Batch slice(
      List<Field> schema, Batch source, int start, int length, BufferAllocator allocator) {
    if (start == 0 && length == source.rows()) {
      return source.share();
    }
    return new Gather(schema, List.of(new BatchView(source)), true, allocator)
        .copy(Spans.of(start, length));
  }

  /** A batch of no rows. */
  public static Batch empty(List<Field> schema, BufferAllocator allocator) {
    return copy(schema, List.of(), new Spans(), allocator);
  }

  /** These rows of the sources. */
  public Batch copy(Spans spans) {
    checkBounds(spans);
    try (Scratch scratch = new Scratch(allocator)) {
      for (int i = 0; i < copiers.size(); i++) {
        scratch.add(schema.get(i), copiers.get(i).copy(spans, scratch));
      }
      return scratch.finish(spans.rows());
    }
  }

  private void checkBounds(Spans spans) {
    for (int i = 0; i < spans.count; i++) {
      int source = spans.sources[i];
      if (source != Spans.NULLS && spans.lengths[i] > sourceRows[source] - spans.starts[i]) {
        throw new IndexOutOfBoundsException(
            "%d rows from row %d of a batch of %d"
                .formatted(spans.lengths[i], spans.starts[i], sourceRows[source]));
      }
    }
  }

  /** A column of no rows, which outlives its vector as it has no memory to point at. */
  private static Column shapeOf(Field field, BufferAllocator allocator) {
    try (FieldVector vector = field.createVector(allocator)) {
      return Columns.of(vector);
    }
  }
}
