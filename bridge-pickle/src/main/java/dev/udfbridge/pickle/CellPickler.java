package dev.udfbridge.pickle;

import dev.udfbridge.core.value.CellReader;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import net.razorvine.pickle.Opcodes;

/** Pickles the cells of one vector, without making Java objects of the common ones. */
final class CellPickler {
  private enum Form {
    BOOLEAN,
    INTEGER,
    REAL,
    TEXT,
    BYTES,
    DECIMAL,
    LIST,
    DICT,
    TUPLE,
    VOID
  }

  private final CellReader cells;
  private final RawPickler pickler;
  private final PickleOutput out;
  private final Form form;
  private final List<CellPickler> children;
  private final byte[] tail = new byte[32];

  CellPickler(CellReader cells, RawPickler pickler) {
    this.cells = cells;
    this.pickler = pickler;
    out = pickler.output();
    form = formOf(cells.type());
    children = cells.children().stream().map(child -> new CellPickler(child, pickler)).toList();
  }

  private static Form formOf(DataType type) {
    if (type instanceof Simple simple) {
      return switch (simple) {
        case TINYINT, SMALLINT, INT, BIGINT, DATE, TIME, TIMESTAMP, TIMESTAMP_NTZ, INTERVAL ->
            Form.INTEGER;
        case FLOAT, DOUBLE -> Form.REAL;
        case STRING -> Form.TEXT;
        case BINARY -> Form.BYTES;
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

  void write(int index) throws IOException {
    if (cells.isNull(index)) {
      out.write(Opcodes.NONE);
    } else if (form == Form.INTEGER) {
      out.writeLong(cells.getLong(index));
    } else if (form == Form.REAL) {
      out.writeDouble(cells.getDouble(index));
    } else if (form == Form.TEXT || form == Form.BYTES) {
      writeBytes(index);
    } else {
      writeOther(index);
    }
  }

  private void writeBytes(int index) {
    if (!out.writeBytes(cells, index, form == Form.TEXT)) {
      // The reader refuses broken text, and words the error.
      throw new IllegalStateException("Broken text was read as " + cells.getValue(index));
    }
  }

  private void writeOther(int index) throws IOException {
    switch (form) {
      case BOOLEAN -> out.write(cells.getBoolean(index) ? Opcodes.NEWTRUE : Opcodes.NEWFALSE);
      case LIST -> writeList(index);
      case DICT -> writeDict(index);
      case TUPLE -> writeTuple(index);
      case DECIMAL -> pickler.saveDecimal((BigDecimal) cells.getValue(index));
      default -> throw new IllegalStateException(cells.type() + " holds only NULL");
    }
  }

  private void writeList(int index) throws IOException {
    CellPickler elements = children.get(0);
    out.write(Opcodes.MARK);
    for (int i = cells.start(index), end = cells.end(index); i < end; i++) {
      elements.write(i);
    }
    out.write(Opcodes.LIST);
  }

  private void writeDict(int index) throws IOException {
    if (!hasPlainlyDistinctKeys(cells.start(index), cells.end(index))) {
      cells.keys(index).forEach(PythonKeys::requireHashable);
    }
    out.write(Opcodes.MARK);
    for (int i = cells.start(index), end = cells.end(index); i < end; i++) {
      children.get(0).write(i);
      children.get(1).write(i);
    }
    out.write(Opcodes.DICT);
  }

  /** Whether the keys are integers, text or bytes, none NULL, and all differ in their hashes. */
  private boolean hasPlainlyDistinctKeys(int start, int end) {
    CellPickler keys = children.get(0);
    if (keys.form != Form.INTEGER && keys.form != Form.TEXT && keys.form != Form.BYTES) {
      return false;
    }
    long[] hashes = new long[end - start];
    for (int i = start; i < end; i++) {
      if (keys.cells.isNull(i)) {
        return false;
      }
      hashes[i - start] = keys.form == Form.INTEGER ? keys.cells.getLong(i) : keys.hashBytes(i);
    }
    Arrays.sort(hashes);
    for (int i = 1; i < hashes.length; i++) {
      if (hashes[i] == hashes[i - 1]) {
        return false;
      }
    }
    return true;
  }

  /** From the length and the last bytes. */
  private long hashBytes(int index) {
    int end = cells.end(index);
    long hash = end - (long) cells.start(index);
    int length = (int) Math.min(hash, tail.length);
    cells.copyBytes(end - length, tail, 0, length);
    for (int i = 0; i < length; i++) {
      hash = 257 * hash + tail[i];
    }
    return hash;
  }

  private void writeTuple(int index) throws IOException {
    out.write(Opcodes.MARK);
    for (CellPickler field : children) {
      field.write(index);
    }
    out.write(Opcodes.TUPLE);
  }
}
