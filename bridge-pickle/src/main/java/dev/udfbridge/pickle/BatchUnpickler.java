package dev.udfbridge.pickle;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.value.CellWriter;
import dev.udfbridge.core.value.Cells;
import dev.udfbridge.core.value.Wording;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.error.ValueException;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntBiFunction;
import net.razorvine.pickle.Opcodes;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Reads a worker's pickled results into batches, on one thread.
 *
 * <p>Each method borrows a frame, whose readable bytes are one pickle, and returns a batch that the
 * caller closes. A value that does not fit its field is a {@link ValueException} with its row in
 * the frame; see {@link #failedField}. A frame that is no such pickle is an {@link
 * java.io.UncheckedIOException}. The unpickler works on after either.
 *
 * <p>A frame may unfold to 256 MiB plus 64 times its own size, and to no more than a quarter of the
 * heap. Past that it is a {@code ValueException} with no row.
 */
public final class BatchUnpickler {
  private static final int KEPT_BYTES = 4 << 20;
  private static final int PROTOCOL = 5;

  private final List<CellWriter> writers;
  private final List<CellDecoder> decoders;
  private final List<CellDecoder> columnDecoders;
  private final CellScanner[] scanners;
  private final CellScanner[] columnScanners;
  private final BufferAllocator allocator;
  private byte[] kept = new byte[0];
  private int field = -1;

  /** Makes batches of these canonical fields. */
  public BatchUnpickler(List<Field> fields, BufferAllocator allocator) {
    this.allocator = allocator;
    writers = fields.stream().map(BatchUnpickler::writer).toList();
    decoders = writers.stream().map(writer -> new CellDecoder(writer, false)).toList();
    columnDecoders = writers.stream().map(writer -> new CellDecoder(writer, true)).toList();
    scanners = decoders.stream().map(CellScanner::new).toArray(CellScanner[]::new);
    columnScanners = columnDecoders.stream().map(CellScanner::new).toArray(CellScanner[]::new);
  }

  // Spark calls the column of a function's results _0, _1 and so on, which tells a user nothing.
  private static CellWriter writer(Field field) {
    String name = field.getName().matches("_[0-9]+") ? "" : field.getName();
    return Cells.writer(field, ArrowFields.typeOf(field), name, Py.WORDING);
  }

  /** Reads a tuple of equally long lists, one for each field. Decimals may come as text. */
  public Batch columns(ByteBuf frame) {
    return read(frame, bytes -> CellScanner.tuple(columnScanners, true, bytes), this::addColumns);
  }

  /** Reads a list of values if there is one field, else a list of tuples. */
  public Batch values(ByteBuf frame) {
    return read(frame, bytes -> scanners.length == 1 && scanners[0].list(bytes), this::addValues);
  }

  /** Reads a list that holds one tuple of rows, each a tuple or None. */
  public Batch tableRows(ByteBuf frame) {
    return read(frame, bytes -> false, this::addTableRows);
  }

  /** The field whose value caused the latest {@link ValueException}, or -1 if it was no one's. */
  public int failedField() {
    return field;
  }

  /** Reads a pickle's value in one pass, or returns false. */
  private interface Scan {
    boolean read(Frame frame) throws IOException;
  }

  private Batch read(ByteBuf bytes, Scan scan, ToIntBiFunction<@Nullable Object, Frame> add) {
    field = -1;
    Frame frame = copy(bytes);
    try {
      int rows = scanned(frame.withoutMemo(), scan);
      if (rows < 0) {
        writers.forEach(writer -> writer.truncate(0));
        rows = add.applyAsInt(GuardedUnpickler.read(frame), frame);
      }
      return Cells.finish(writers, rows, allocator);
    } finally {
      writers.forEach(writer -> writer.truncate(0));
    }
  }

  /** The number of rows, or -1 if the pickle is anything but well-formed raw values that fit. */
  private int scanned(Frame frame, Scan scan) {
    try {
      if (!frame.accept(Opcodes.PROTO)
          || frame.read() > PROTOCOL
          || !scan.read(frame)
          || !frame.accept(Opcodes.STOP)
          || frame.available() > 0) {
        return -1;
      }
    } catch (IOException | ValueException e) {
      return -1;
    }
    int rows = writers.isEmpty() ? 0 : writers.get(0).size();
    return writers.stream().allMatch(writer -> writer.size() == rows) ? rows : -1;
  }

  private Frame copy(ByteBuf bytes) {
    int length = bytes.readableBytes();
    if (length > Math.min(Runtime.getRuntime().maxMemory() / 4, 1 << 30)) {
      throw new ValueException(
          "The results of one batch take %d MiB. Use fewer rows per batch, return smaller values, or give Java a larger heap."
              .formatted(length >> 20));
    }
    int needed = length + Frame.PADDING;
    byte[] data = kept.length >= needed ? kept : new byte[needed + Math.min(needed / 4, 1 << 16)];
    if (data.length <= KEPT_BYTES) {
      kept = data;
    }
    bytes.getBytes(bytes.readerIndex(), data, 0, length);
    Arrays.fill(data, length, needed, (byte) 0);
    return new Frame(data, length);
  }

  private int addColumns(@Nullable Object pickled, Frame frame) {
    if (!(pickled instanceof Object[] columns) || columns.length != decoders.size()) {
      throw Py.malformed("it is no tuple of " + Wording.items(decoders.size()), null);
    }
    long rows = columns.length == 0 ? 0 : list(columns[0]).size;
    for (field = 0; field < columns.length; field++) {
      Py.Container column = list(columns[field]);
      if (column.size != rows) {
        throw Py.malformed("its columns differ in length", null);
      }
      columnDecoders.get(field).addItems(column, frame);
    }
    return (int) rows;
  }

  private int addValues(@Nullable Object pickled, Frame frame) {
    Py.Container values = list(pickled);
    if (decoders.size() == 1) {
      field = 0;
      decoders.get(0).addItems(values, frame);
    } else {
      for (Object row : values.items) {
        if (!(row instanceof Object[] cells) || cells.length != decoders.size()) {
          throw Py.malformed("a row is no tuple of " + Wording.items(decoders.size()), null);
        }
        addRow(cells, frame);
      }
    }
    return (int) values.size;
  }

  private int addTableRows(@Nullable Object pickled, Frame frame) {
    List<@Nullable Object> items = list(pickled).items;
    if (items.size() != 1 || !(items.get(0) instanceof Object[] rows)) {
      throw Py.malformed("it does not hold one tuple of rows", null);
    }
    for (int i = 0; i < rows.length; i++) {
      Object row = rows[i] == null ? new Object[decoders.size()] : rows[i];
      if (!(row instanceof Object[] cells) || cells.length != decoders.size()) {
        field = -1;
        String target = "a row of " + Wording.items(decoders.size());
        String reason = "a row is a tuple. Yield one value for each column.";
        throw new ValueException(i, Py.WORDING.misfit(row, target, reason));
      }
      addRow(cells, frame);
    }
    return rows.length;
  }

  private void addRow(@Nullable Object[] cells, Frame frame) {
    for (field = 0; field < cells.length; field++) {
      decoders.get(field).add(cells[field], frame);
    }
  }

  private static Py.Container list(@Nullable Object value) {
    if (value instanceof Py.Container list && list.is("list")) {
      return list;
    }
    throw Py.malformed("a list is missing", null);
  }
}
