package dev.udfbridge.core.value;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Reads the rows of batches as Java values. Several threads may use it at once. */
public final class RowReader<T> {
  private final List<DataType> types;
  private final Decoders.Assembler assembler;

  RowReader(List<DataType> types, Decoders.Assembler assembler) {
    this.types = types;
    this.assembler = assembler;
  }

  /**
   * Gives the row at an index while {@code batch} stays open; the rows themselves outlive it. A
   * plain value that is NULL is null. A value that does not fit is a {@link ValueException} with
   * that index, and the other rows can still be read.
   *
   * @param batch the columns that this reader was made for, as canonical vectors
   */
  public IntFunction<T> bind(Batch batch) {
    if (batch.width() != types.size()) {
      throw new IllegalArgumentException(batch.width() + " columns for the types " + types);
    }
    List<CellReader> readers = new ArrayList<>(types.size());
    for (int i = 0; i < types.size(); i++) {
      readers.add(Cells.reader(batch.vector(i), types.get(i)));
    }
    return index -> read(readers, Objects.checkIndex(index, batch.rows()));
  }

  @SuppressWarnings("unchecked") // The assembler was bound to T.
  private @Nullable T read(List<CellReader> readers, int index) {
    try {
      return (T) assembler.read(readers, index);
    } catch (ValueException e) {
      throw new ValueException(index, e.problem());
    }
  }
}
