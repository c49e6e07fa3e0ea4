package dev.udfbridge.engine.plan;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.value.CellWriter;
import dev.udfbridge.core.value.Cells;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.core.vector.MappedSource;
import dev.udfbridge.engine.group.GroupSource;
import dev.udfbridge.engine.group.Groups;
import dev.udfbridge.types.DataType.Simple;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** The columns that a window adds to its input for a while. */
public final class Windows {
  /** The row's place in the input, by which the output is put back in order. */
  public static final Field ROW_NUMBER = ArrowFields.of("row number", Simple.BIGINT, "UTC");

  /** A row's frame within its group: its first row, and the row after its last. */
  public static final List<Field> BOUNDS =
      List.of(ArrowFields.of("from", Simple.INT, "UTC"), ArrowFields.of("to", Simple.INT, "UTC"));

  private Windows() {}

  /** Owns {@code input}, and adds {@link #ROW_NUMBER} to it. */
  public static BatchSource numbered(BatchSource input, BufferAllocator allocator) {
    long[] next = {0};
    return new MappedSource(
        input,
        ArrowFields.concat(input.schema(), List.of(ROW_NUMBER)),
        batch -> {
          CellWriter numbers = Cells.writer(ROW_NUMBER);
          for (int i = 0; i < batch.rows(); i++) {
            numbers.addLong(next[0]++);
          }
          return beside(batch, List.of(numbers), allocator);
        });
  }

  /**
   * Owns {@code input}, and adds {@link #BOUNDS} to it. A bound may lie past the group's end, which
   * is unknown while a large group streams by; slicing in Python stops there.
   */
  public static GroupSource framed(GroupSource input, int from, int to, BufferAllocator allocator) {
    return new GroupSource() {
      private long position;

      @Override
      public List<Field> schema() {
        return ArrowFields.concat(input.schema(), BOUNDS);
      }

      @Override
      public @Nullable Groups next() {
        try (Groups groups = input.next()) {
          return groups == null
              ? null
              : new Groups(withBounds(groups), groups.ends(), groups.keys(), groups.open());
        }
      }

      private Batch withBounds(Groups groups) {
        List<CellWriter> bounds = BOUNDS.stream().map(Cells::writer).toList();
        int row = 0;
        for (int end : groups.ends()) {
          for (; row < end; row++, position++) {
            bounds.get(0).addLong(clamp(position + from));
            bounds.get(1).addLong(clamp(position + to + 1));
          }
          position = groups.open() ? position : 0;
        }
        return beside(groups.rows(), bounds, allocator);
      }

      @Override
      public void close() {
        input.close();
      }
    };
  }

  private static long clamp(long position) {
    return Math.max(0, Math.min(position, Integer.MAX_VALUE));
  }

  private static Batch beside(Batch batch, List<CellWriter> columns, BufferAllocator allocator) {
    try (Batch added = Cells.finish(columns, batch.rows(), allocator)) {
      return batch.beside(added);
    }
  }
}
