package dev.udfbridge.pickle;

import dev.udfbridge.core.value.CellWriter;
import dev.udfbridge.core.value.Utf8;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Moves unpickled values into one writer. It follows the declared type, which bounds its depth. */
final class CellDecoder {
  final CellWriter out;
  final List<CellDecoder> children;

  /** The kind of scalar that goes to the writer as it is. */
  final int usualKind;

  /** What one value is taken to add to the vectors. A NULL struct fills all of its fields. */
  final long weight;

  private final boolean parsesText;

  /** Only our worker may send {@code decimalsAsText}: it has checked that they are decimals. */
  CellDecoder(CellWriter out, boolean decimalsAsText) {
    this.out = out;
    children =
        out.children().stream().map(child -> new CellDecoder(child, decimalsAsText)).toList();
    parsesText = decimalsAsText && out.type() instanceof DataType.Decimal;
    usualKind = usualKind(out.type());
    boolean struct = out.type() instanceof DataType.Struct;
    long own = out.type() instanceof DataType.Decimal ? 2 * Long.BYTES : Long.BYTES;
    weight = own + (struct ? children.stream().mapToLong(c -> c.weight).sum() : 0);
  }

  private static int usualKind(DataType type) {
    if (!(type instanceof Simple simple)) {
      return Frame.NO_SCALAR;
    }
    return switch (simple) {
      case TINYINT, SMALLINT, INT, BIGINT, DATE, TIME, TIMESTAMP, TIMESTAMP_NTZ, INTERVAL ->
          Frame.INTEGER;
      case BOOLEAN -> Frame.BOOLEAN;
      case FLOAT, DOUBLE -> Frame.REAL;
      case STRING -> Frame.TEXT;
      case BINARY -> Frame.BYTES;
      case VOID -> Frame.NO_SCALAR;
    };
  }

  /** Adds each item of a list or set. */
  void addItems(Py.Container items, Frame frame) {
    addInTurn(items, this, this, frame);
  }

  /** Gives the first item to {@code even}, the second to {@code odd}, and so on. */
  private static void addInTurn(
      Py.Container items, CellDecoder even, CellDecoder odd, Frame frame) {
    boolean isEven = true;
    for (Object item : items.items) {
      frame.spend(1);
      if (item instanceof Py.Run run) {
        addRun(run, even, odd, frame); // A dict's run holds whole entries.
      } else {
        (isEven ? even : odd).add(item, frame);
        isEven = !isEven;
      }
    }
  }

  private static void addRun(Py.Run run, CellDecoder even, CellDecoder odd, Frame frame) {
    frame.position = run.start();
    frame.spend(Math.max(even.weight, odd.weight) * run.count());
    try {
      for (int i = 0; i < run.count(); i++) {
        ((i & 1) == 0 ? even : odd).addScalar(frame.scalar(), frame);
      }
    } catch (IOException e) {
      throw new IllegalStateException("A run that was read once cannot be read again", e);
    }
    frame.spend(frame.position - run.start());
  }

  /** Adds the scalar that the frame has just read. */
  void addScalar(int kind, Frame frame) {
    if (kind != usualKind) {
      addValue(frame.box(kind), frame);
    } else if (kind == Frame.INTEGER) {
      out.addLong(frame.value);
    } else if (kind == Frame.REAL) {
      addReal(Double.longBitsToDouble(frame.value), frame);
    } else if (kind == Frame.BOOLEAN) {
      out.add(frame.value != 0);
    } else {
      out.addBytes(frame.data, frame.position - (int) frame.value, (int) frame.value);
    }
  }

  private void addReal(double real, Frame frame) {
    if (out.type() == Simple.DOUBLE) {
      out.addDouble(real);
    } else if (Float.isFinite((float) real)) {
      out.addDouble((float) real);
    } else {
      addValue(real, frame);
    }
  }

  void add(@Nullable Object value, Frame frame) {
    frame.spend(weight);
    addValue(value, frame);
  }

  private void addValue(@Nullable Object value, Frame frame) {
    if (value == null) {
      out.addNull();
    } else if (value instanceof Long integer && usualKind == Frame.INTEGER) {
      out.addLong(integer);
    } else if (value instanceof Double real && out.type() == Simple.DOUBLE) {
      out.addDouble(real);
    } else if (value instanceof Py.Chars chars) {
      addChars(chars, frame);
    } else if (value instanceof Object[] tuple) {
      addTuple(tuple, frame);
    } else if (value instanceof Py.Container container) {
      addContainer(container, frame);
    } else if (value instanceof Py.Foreign) {
      throw out.misfit(
          value,
          "Java reads only Python's plain values, of sizes that a type can hold. Convert it, as with int(), float() or tolist().");
    } else {
      // Rounding or printing a number that the memo repeats must not be free.
      boolean slow = usualKind == Frame.TEXT || out.type() instanceof DataType.Decimal;
      frame.spend(slow || value instanceof BigDecimal ? 2 * Frame.OBJECT_BYTES : 0);
      frame.spend(4L * digits(value));
      out.add(Coercions.toRaw(value, out));
    }
  }

  /** About how many digits a number of unbounded size has, and 0 for any other value. */
  private static int digits(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.precision();
    }
    return value instanceof BigInteger big ? big.bitLength() / 3 : 0;
  }

  private void addChars(Py.Chars chars, Frame frame) {
    if (parsesText) {
      addValue(Reductions.decimal(chars), frame);
      return;
    }
    boolean fits = usualKind == Frame.BYTES || (usualKind == Frame.TEXT && chars.text());
    if (!fits) {
      throw out.wrongKind(chars);
    } else if (usualKind == Frame.BYTES
        && chars.text()
        && !Utf8.isValid(chars.data(), chars.offset(), chars.length())) {
      throw out.misfit(chars, "it holds a lone surrogate, which has no UTF-8. Encode it yourself.");
    }
    frame.spend(chars.length());
    out.addBytes(chars.data(), chars.offset(), chars.length());
  }

  private void addTuple(@Nullable Object[] tuple, Frame frame) {
    if (out.type() instanceof DataType.Struct) {
      out.requireFields(tuple, tuple.length);
      for (int i = 0; i < tuple.length; i++) {
        children.get(i).addValue(tuple[i], frame);
      }
    } else if (out.type() instanceof DataType.ArrayOf) {
      for (Object item : tuple) {
        children.get(0).add(item, frame);
      }
    } else {
      throw out.wrongKind(tuple);
    }
    out.endNested();
  }

  private void addContainer(Py.Container container, Frame frame) {
    boolean dict = container.is("dict");
    if (out.type() instanceof DataType.ArrayOf && !dict) {
      children.get(0).addItems(container, frame);
    } else if (out.type() instanceof DataType.MapOf && dict) {
      frame.spend(Frame.OBJECT_BYTES * container.size);
      addInTurn(container, children.get(0), children.get(1), frame);
    } else {
      throw out.wrongKind(container);
    }
    out.endNested();
  }
}
