package dev.udfbridge.pickle;

import dev.udfbridge.core.value.Cells;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import net.razorvine.pickle.Opcodes;

/**
 * Pickles batches as raw values, on one thread.
 *
 * <p>Each method borrows a batch of canonical vectors and appends one pickle, with no length before
 * it. A value that Python cannot take is a {@link ValueException} with its row in the batch, and
 * then nothing is appended.
 */
public final class BatchPickler {
  private final List<DataType> types;
  private final byte[] scratch = new byte[16 << 10];

  public BatchPickler(List<DataType> types) {
    this.types = List.copyOf(types);
  }

  /** Writes the tuple {@code (row_count, [column 0], [column 1], ...)}. */
  public void columns(Batch batch, ByteBuf out) {
    RawPickler.dump(pickler -> writeColumns(batch, pickler), scratch, out);
  }

  /** Writes a list of row tuples. */
  public void rows(Batch batch, ByteBuf out) {
    RawPickler.dump(pickler -> writeRows(batch, pickler), scratch, out);
  }

  private void writeColumns(Batch batch, RawPickler pickler) throws IOException {
    PickleOutput out = pickler.output();
    int rows = batch.rows();
    out.write(Opcodes.MARK);
    out.writeLong(rows);
    for (CellPickler column : bind(batch, pickler)) {
      out.write(Opcodes.MARK);
      column.write(0, rows);
      out.write(Opcodes.LIST);
    }
    out.write(Opcodes.TUPLE);
  }

  private void writeRows(Batch batch, RawPickler pickler) throws IOException {
    PickleOutput out = pickler.output();
    CellPickler[] columns = bind(batch, pickler);
    out.write(Opcodes.MARK);
    for (int row = 0; row < batch.rows(); row++) {
      out.write(Opcodes.MARK);
      for (CellPickler column : columns) {
        column.write(row);
      }
      out.write(Opcodes.TUPLE);
    }
    out.write(Opcodes.LIST);
  }

  private CellPickler[] bind(Batch batch, RawPickler pickler) {
    if (batch.width() != types.size()) {
      throw new IllegalArgumentException(batch.width() + " columns for the types " + types);
    }
    CellPickler[] columns = new CellPickler[types.size()];
    Arrays.setAll(
        columns, i -> new CellPickler(Cells.reader(batch.vector(i), types.get(i)), pickler));
    return columns;
  }
}
