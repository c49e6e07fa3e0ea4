package dev.udfbridge.core.vector;

import dev.udfbridge.error.InputException;
import dev.udfbridge.error.SetupException;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Copies of borrowed roots, whose owner may write over their buffers. */
final class RootSource implements BatchSource {
  private final List<Field> schema;
  private final Iterator<VectorSchemaRoot> roots;
  private final BufferAllocator allocator;
  private boolean closed;

  RootSource(List<Field> schema, Iterable<VectorSchemaRoot> roots, BufferAllocator allocator) {
    for (Field field : schema) {
      if (Dictionaries.areIn(field)) {
        throw new SetupException(
            "Column %s is dictionary-encoded, and a root has no dictionaries. Pass an ArrowReader, or decode the column first."
                .formatted(field.getName()));
      }
    }
    this.schema = List.copyOf(schema);
    this.roots = roots.iterator();
    this.allocator = allocator;
  }

  @Override
  public List<Field> schema() {
    return schema;
  }

  @Override
  public @Nullable Batch next() {
    if (closed || !roots.hasNext()) {
      return null;
    }
    VectorSchemaRoot root = roots.next();
    if (!haveSameTypes(root.getSchema().getFields(), schema)) {
      throw new InputException(
          "A batch has the columns %s, where the schema has %s. Give every batch the same types."
              .formatted(root.getSchema().getFields(), schema));
    }
    BatchView view = new BatchView(root.getFieldVectors(), root.getRowCount());
    return new Gather(schema, List.of(view), false, allocator).copy(Spans.of(0, view.rows()));
  }

  private static boolean haveSameTypes(List<Field> left, List<Field> right) {
    boolean same = left.size() == right.size();
    for (int i = 0; same && i < left.size(); i++) {
      same =
          left.get(i).getType().equals(right.get(i).getType())
              && left.get(i).getDictionary() == null
              && haveSameTypes(left.get(i).getChildren(), right.get(i).getChildren());
    }
    return same;
  }

  @Override
  public void close() {
    closed = true;
  }
}
