package dev.udfbridge.core.vector;

import dev.udfbridge.error.ValueException;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;

/**
 * One copy in a layout whose rows may point anywhere, and so are followed one by one: views, list
 * views, unions and runs. The copy holds only what its rows point at.
 */
final class ScatteredCopy {
  private interface RowVisitor {
    /** Takes a row of a source, or of {@link Spans#NULLS}, that becomes row {@code at}. */
    void visit(int source, int row, int at);
  }

  private final Copier copier;
  private final Spans spans;
  private final Scratch scratch;
  private long dataBytes;

  ScatteredCopy(Copier copier, Spans spans, Scratch scratch) {
    this.copier = copier;
    this.spans = spans;
    this.scratch = scratch;
  }

  /** Adds the copy's buffers and children to these lists. */
  void into(List<ArrowBuf> buffers, List<Column> children) {
    switch (copier.shape.layout) {
      case VIEW -> views(buffers);
      case LIST_VIEW -> listViews(buffers, children);
      case SPARSE_UNION -> {
        buffers.add(typeIds());
        copier.children.forEach(child -> children.add(child.copy(spans, scratch)));
      }
      case DENSE_UNION -> denseUnion(buffers, children);
      default -> runs(children);
    }
  }

  private void forEach(RowVisitor visitor) {
    int at = 0;
    for (int i = 0; i < spans.count; i++) {
      for (int row = 0; row < spans.lengths[i]; row++) {
        visitor.visit(spans.sources[i], spans.starts[i] + row, at++);
      }
    }
  }

  private boolean isValue(int source, int row) {
    return source != Spans.NULLS && !copier.sources[source].isNull(row);
  }

  private void views(List<ArrowBuf> buffers) {
    forEach(
        (source, row, at) -> {
          int length = isValue(source, row) ? copier.sources[source].length(row) : 0;
          dataBytes += length > Column.INLINE_BYTES ? length : 0;
        });
    ArrowBuf views = scratch.zeros(16L * spans.rows());
    ArrowBuf data = scratch.allocate(Column.narrow(dataBytes));
    dataBytes = 0;
    forEach(
        (source, row, at) -> {
          if (isValue(source, row)) {
            view(copier.sources[source], row, views.memoryAddress() + 16L * at, data);
          }
        });
    buffers.addAll(dataBytes == 0 ? List.of(views) : List.of(views, data));
  }

  private void view(Column source, int row, long to, ArrowBuf data) {
    Memory.copy(source.valuesAt + 16L * row, to, 16);
    int length = source.length(row);
    if (length > Column.INLINE_BYTES) {
      Memory.copy(source.address(row), data.memoryAddress() + dataBytes, length);
      MemoryUtil.putInt(to + 8, 0);
      MemoryUtil.putInt(to + 12, (int) dataBytes);
      dataBytes += length;
    }
  }

  private void listViews(List<ArrowBuf> buffers, List<Column> children) {
    int width = copier.shape.width;
    ArrowBuf offsets = scratch.allocate((long) spans.rows() * width);
    ArrowBuf sizes = scratch.zeros((long) spans.rows() * width);
    Spans elements = new Spans();
    forEach(
        (source, row, at) -> {
          Memory.put(offsets.memoryAddress(), at, width, elements.rows());
          if (isValue(source, row)) {
            int start = copier.sources[source].start(row);
            int size = copier.sources[source].end(row) - start;
            Memory.put(sizes.memoryAddress(), at, width, size);
            elements.add(source, start, size);
          }
        });
    buffers.addAll(List.of(offsets, sizes));
    children.add(copier.children.get(0).copy(elements, scratch));
  }

  /** A union has no NULL of its own, so an added one is a NULL of its first child. */
  private ArrowBuf typeIds() {
    ArrowBuf ids = scratch.allocate(spans.rows());
    forEach(
        (source, row, at) ->
            ids.setByte(
                at,
                source == Spans.NULLS
                    ? copier.shape.typeIds[0]
                    : (int) copier.sources[source].getLong(row)));
    return ids;
  }

  private void denseUnion(List<ArrowBuf> buffers, List<Column> children) {
    ArrowBuf offsets = scratch.allocate(4L * spans.rows());
    List<Spans> chosen = copier.children.stream().map(child -> new Spans()).toList();
    forEach(
        (source, row, at) -> {
          int child = source == Spans.NULLS ? 0 : copier.sources[source].childAt(row);
          offsets.setInt(4L * at, chosen.get(child).rows());
          if (source == Spans.NULLS) {
            chosen.get(child).addNulls(1);
          } else {
            chosen.get(child).add(source, copier.sources[source].rowInChild(row, child), 1);
          }
        });
    buffers.addAll(List.of(typeIds(), offsets));
    for (int i = 0; i < chosen.size(); i++) {
      children.add(copier.children.get(i).copy(chosen.get(i), scratch));
    }
  }

  private void runs(List<Column> children) {
    Column shape = copier.shape.child(0);
    if (shape.width == 2 && spans.rows() > Short.MAX_VALUE) {
      throw new ValueException(
          "A column with 16-bit run ends holds at most 32,767 rows a batch. Use smaller batches.");
    }
    ArrowBuf ends = scratch.allocate((long) spans.rows() * shape.width);
    Spans values = new Spans();
    long at = 0;
    for (int i = 0; i < spans.count; i++) {
      int end = spans.starts[i] + spans.lengths[i];
      for (int row = spans.starts[i]; row < end; ) {
        int next = addRun(spans.sources[i], row, end, values);
        at += next - row;
        Memory.put(ends.memoryAddress(), values.rows() - 1L, shape.width, at);
        row = next;
      }
    }
    children.add(shape.with(values.rows(), null, List.of(ends), List.of()));
    children.add(copier.children.get(1).copy(values, scratch));
  }

  /** Adds the value at a row, and returns where its run stops, at {@code end} at the latest. */
  private int addRun(int source, int row, int end, Spans values) {
    if (source == Spans.NULLS) {
      values.addNulls(1);
      return end;
    }
    int run = copier.sources[source].runAt(row);
    values.add(source, run, 1);
    return (int) Math.min(end, copier.sources[source].child(0).getLong(run));
  }
}
