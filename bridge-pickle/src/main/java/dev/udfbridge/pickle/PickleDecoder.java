package dev.udfbridge.pickle;

import dev.udfbridge.core.protocol.OutputDecoder;
import dev.udfbridge.core.protocol.Reply;
import dev.udfbridge.core.vector.Batch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;

/** Reads frames of pickled results. */
public final class PickleDecoder implements OutputDecoder {
  /** What a frame holds. */
  public enum Shape {
    /** From our worker: a list for each column. */
    COLUMNS,
    /** From the stock worker's row functions: a value, or a tuple of them, for each row. */
    VALUES,
    /** From the stock worker's table functions: the rows that one input row made. */
    TABLE_ROWS
  }

  private final BatchUnpickler unpickler;
  private final Shape shape;

  public PickleDecoder(List<Field> columns, Shape shape, BufferAllocator allocator) {
    this.unpickler = new BatchUnpickler(columns, allocator);
    this.shape = shape;
  }

  @Override
  public Batch decode(Reply.Output output) {
    if (!(output instanceof Reply.Pickled)) {
      throw new UncheckedIOException(new IOException("it sent Arrow where a pickle was due"));
    }
    return switch (shape) {
      case COLUMNS -> unpickler.columns(output.data());
      case VALUES -> unpickler.values(output.data());
      case TABLE_ROWS -> unpickler.tableRows(output.data());
    };
  }

  @Override
  public int failedColumn() {
    return unpickler.failedField();
  }
}
