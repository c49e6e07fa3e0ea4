package dev.udfbridge.pickle;

import dev.udfbridge.core.value.CellReader;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import net.razorvine.pickle.Opcodes;
import org.jspecify.annotations.Nullable;

/** Pickles the cells of one vector, without making Java objects of the common ones. */
final class CellPickler {
  private enum Form {
    BOOLEAN,
    INTEGER,
    REAL,
    BYTES,
    DECIMAL,
    LIST,
    DICT,
    TUPLE,
    VOID
  }

  /** So many keys are compared with one another, which is quicker than sorting them. */
  private static final int FEW_KEYS = 12;

  private final CellReader cells;
  private final RawPickler pickler;
  private final PickleOutput out;
  private final Form form;
  private final CellPickler[] children;
  private final @Nullable BytesPickler bytes;

  /** Of the keys of the map that is being written. */
  private long[] hashes = new long[0];

  CellPickler(CellReader cells, RawPickler pickler) {
    this.cells = cells;
    this.pickler = pickler;
    out = pickler.output();
    form = formOf(cells.type());
    children =
        cells.children().stream()
            .map(child -> new CellPickler(child, pickler))
            .toArray(CellPickler[]::new);
    bytes = form == Form.BYTES ? new BytesPickler(cells, out) : null;
  }

  private static Form formOf(DataType type) {
    if (type instanceof Simple simple) {
      return switch (simple) {
        case TINYINT, SMALLINT, INT, BIGINT, DATE, TIME, TIMESTAMP, TIMESTAMP_NTZ, INTERVAL ->
            Form.INTEGER;
        case FLOAT, DOUBLE -> Form.REAL;
        case STRING, BINARY -> Form.BYTES;
        case BOOLEAN -> Form.BOOLEAN;
        case VOID -> Form.VOID;
      };
    } else if (type instanceof DataType.ArrayOf) {
      return Form.LIST;
    } else if (type instanceof DataType.MapOf) {
      return Form.DICT;
    }
    return type instanceof DataType.Struct ? Form.TUPLE : Form.DECIMAL;
  }

  /** Writes the cells from {@code start} up to {@code end}. */
  void write(int start, int end) throws IOException {
    for (int i = start; i < end; i++) {
      write(i);
    }
  }

  /** A value that Python cannot take is a {@link ValueException} with this index. */
  void write(int index) throws IOException {
    if (cells.isNull(index)) {
      out.write(Opcodes.NONE);
    } else if (form == Form.INTEGER) {
      out.writeLong(cells.getLong(index));
    } else if (form == Form.REAL) {
      out.writeDouble(cells.getDouble(index));
    } else if (bytes != null) {
      bytes.write(index);
    } else if (form == Form.BOOLEAN) {
      out.write(cells.getBoolean(index) ? Opcodes.NEWTRUE : Opcodes.NEWFALSE);
    } else {
      writeOther(index);
    }
  }

  private void writeOther(int index) throws IOException {
    try {
      switch (form) {
        case LIST -> writeList(index);
        case DICT -> writeDict(index);
        case TUPLE -> writeTuple(index);
        case DECIMAL -> pickler.saveDecimal((BigDecimal) cells.getValue(index));
        default -> throw new IllegalStateException(cells.type() + " holds only NULL");
      }
    } catch (ValueException e) {
      throw new ValueException(index, e.problem());
    }
  }

  private void writeList(int index) throws IOException {
    out.write(Opcodes.MARK);
    children[0].write(cells.start(index), cells.end(index));
    out.write(Opcodes.LIST);
  }

  private void writeDict(int index) throws IOException {
    CellPickler keys = children[0];
    int start = cells.start(index);
    int count = cells.end(index) - start;
    boolean isHashed = hashKeys(start, count);
    if (!isHashed || !hashesDiffer(count)) {
      cells.keys(index).forEach(PythonKeys::requireHashable);
    }
    out.write(Opcodes.MARK);
    for (int i = 0; i < count; i++) {
      if (isHashed && keys.bytes != null) {
        keys.bytes.writeKey(start + i, hashes[i], pickler.keyMemo());
      } else {
        keys.write(start + i);
      }
      children[1].write(start + i);
    }
    out.write(Opcodes.DICT);
  }

  /** Fills {@link #hashes}, if the keys are integers, text or bytes, and none is NULL. */
  private boolean hashKeys(int start, int count) {
    CellPickler keys = children[0];
    if (keys.form != Form.INTEGER && keys.bytes == null) {
      return false;
    } else if (hashes.length < count) {
      hashes = new long[count];
    }
    for (int i = 0; i < count; i++) {
      if (keys.cells.isNull(start + i)) {
        return false;
      }
      hashes[i] = keys.bytes == null ? keys.cells.getLong(start + i) : keys.bytes.hash(start + i);
    }
    return true;
  }

  private boolean hashesDiffer(int count) {
    long[] all = count > FEW_KEYS ? Arrays.copyOf(hashes, count) : hashes;
    if (count > FEW_KEYS) {
      Arrays.sort(all);
    }
    for (int i = 1; i < count; i++) {
      for (int j = count > FEW_KEYS ? i - 1 : 0; j < i; j++) {
        if (all[i] == all[j]) {
          return false;
        }
      }
    }
    return true;
  }

  private void writeTuple(int index) throws IOException {
    out.write(Opcodes.MARK);
    for (CellPickler field : children) {
      field.write(index);
    }
    out.write(Opcodes.TUPLE);
  }
}
