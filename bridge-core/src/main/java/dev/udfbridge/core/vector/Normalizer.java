package dev.udfbridge.core.vector;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.error.SetupException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/** Turns batches of one schema into the canonical Arrow form of its types, changing no value. */
public final class Normalizer {
  private static final Conversion KEEP = (column, rowOf, scratch) -> column;

  private final List<Field> schema;
  private final BufferAllocator allocator;

  /** Null for a column whose buffers are canonical already. */
  private final List<@Nullable Conversion> conversions = new ArrayList<>();

  /** Where each result is, among the input's columns followed by the converted ones. */
  private final int[] order;

  /**
   * Plans the conversion, with timestamps labelled by {@code zone}.
   *
   * @throws SetupException if a column has no type that can cross to Python
   */
  public Normalizer(List<Field> schema, String zone, BufferAllocator allocator) {
    this.schema = ArrowFields.of(ArrowFields.typeOf(schema), zone);
    this.allocator = allocator;
    order = new int[schema.size()];
    int converted = schema.size();
    for (int i = 0; i < order.length; i++) {
      conversions.add(plan(schema.get(i), schema.get(i).getName()));
      order[i] = conversions.get(i) == null ? i : converted++;
    }
  }

  /** The canonical fields. A shared vector may itself carry other names or another zone. */
  public List<Field> schema() {
    return schema;
  }

  /**
   * Borrows the batch; the caller closes the result.
   *
   * @throws ValueException with the row in this batch, if a value would change
   */
  public Batch apply(Batch batch) {
    try (Scratch scratch = new Scratch(allocator)) {
      for (int i = 0; i < order.length; i++) {
        Conversion conversion = conversions.get(i);
        if (conversion != null) {
          Column column = Columns.of(batch.vector(i));
          IntUnaryOperator rowOf = row -> row < batch.rows() ? row : -1;
          scratch.add(schema.get(i), conversion.apply(column, rowOf, scratch));
        }
      }
      try (Batch converted = scratch.finish(batch.rows());
          Batch both = batch.beside(converted)) {
        return both.select(order);
      }
    }
  }

  private static @Nullable Conversion plan(Field field, String name) {
    if (field.getType() instanceof ArrowType.ExtensionType extension) {
      FieldType storage = FieldType.nullable(extension.storageType());
      return orKeep(plan(new Field(field.getName(), storage, field.getChildren()), name));
    }
    return switch (field.getType().getTypeID()) {
      case LargeUtf8, LargeBinary -> Normalizer::narrowOffsets;
      case Utf8View, BinaryView, FixedSizeBinary -> Normalizer::packBytes;
      case List, Map -> {
        Conversion elements = plan(field.getChildren().get(0), name);
        yield elements == null ? null : list(elements);
      }
      case LargeList, FixedSizeList, ListView, LargeListView ->
          list(orKeep(plan(field.getChildren().get(0), name)));
      case Struct -> struct(field.getChildren(), name);
      default -> Casts.of(field.getType(), name);
    };
  }

  private static Conversion orKeep(@Nullable Conversion conversion) {
    return conversion == null ? KEEP : conversion;
  }

  private static @Nullable Conversion struct(List<Field> members, String name) {
    if (members.stream().map(Field::getName).distinct().count() < members.size()) {
      throw new SetupException(
          "Column %s holds a struct with two fields of one name. Rename one.".formatted(name));
    }
    List<Conversion> plans = new ArrayList<>();
    boolean changes = false;
    for (Field member : members) {
      Conversion plan = plan(member, name);
      changes |= plan != null;
      plans.add(orKeep(plan));
    }
    if (!changes) {
      return null;
    }
    return (column, rowOf, scratch) -> {
      IntUnaryOperator visible =
          row -> row >= column.rows || column.isNull(row) ? -1 : rowOf.applyAsInt(row);
      List<Column> children = new ArrayList<>();
      for (int i = 0; i < plans.size(); i++) {
        children.add(plans.get(i).apply(column.child(i), visible, scratch));
      }
      return column.with(column.rows, column.validity, List.of(), children);
    };
  }

  /** A plain list, without the elements that no row or only a NULL holds. */
  private static Conversion list(Conversion elements) {
    return (column, rowOf, scratch) -> {
      ArrowBuf offsets = scratch.zeros(4 * (column.rows + 1L));
      Spans held = new Spans();
      for (int row = 0; row < column.rows; row++) {
        if (!column.isNull(row)) {
          int start = column.start(row);
          held.add(0, start, column.end(row) - start);
        }
        Memory.put(offsets.memoryAddress(), row + 1L, 4, held.rows());
      }
      Column child = new Copier(column.child(0), true).copy(held, scratch);
      Column list =
          new Column(
              Layout.LIST, 4, column.rows, column.validity, List.of(offsets), List.of(child));
      IntUnaryOperator owner = index -> rowOf.applyAsInt(list.firstAbove(index, list.rows) - 1);
      return list.with(
          list.rows, list.validity, list.buffers, List.of(elements.apply(child, owner, scratch)));
    };
  }

  /** Large strings keep their bytes. */
  private static Column narrowOffsets(Column column, IntUnaryOperator rowOf, Scratch scratch) {
    ArrowBuf offsets = scratch.zeros(4 * (column.rows + 1L));
    long size = 0;
    for (int row = 0; row < column.rows; row++) {
      size += column.length(row);
      Memory.put(offsets.memoryAddress(), row + 1L, 4, size);
    }
    ArrowBuf data =
        size == 0
            ? scratch.allocate(0)
            : column.buffers.get(1).slice(column.getLong(0), Column.narrow(size));
    return bytes(column, offsets, data);
  }

  private static Column packBytes(Column column, IntUnaryOperator rowOf, Scratch scratch) {
    long size = 0;
    for (int row = 0; row < column.rows; row++) {
      size += column.isNull(row) ? 0 : column.length(row);
    }
    ArrowBuf data = scratch.allocate(Column.narrow(size));
    ArrowBuf offsets = scratch.zeros(4 * (column.rows + 1L));
    long at = 0;
    for (int row = 0; row < column.rows; row++) {
      if (!column.isNull(row)) {
        int length = column.length(row);
        Memory.copy(column.address(row), data.memoryAddress() + at, length);
        at += length;
      }
      Memory.put(offsets.memoryAddress(), row + 1L, 4, at);
    }
    return bytes(column, offsets, data);
  }

  private static Column bytes(Column column, ArrowBuf offsets, ArrowBuf data) {
    return new Column(
        Layout.BYTES, 4, column.rows, column.validity, List.of(offsets, data), List.of());
  }
}
