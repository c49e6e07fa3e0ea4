package dev.udfbridge.duckdb;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.udfbridge.error.SetupException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.BaseListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.LargeListViewVector;
import org.apache.arrow.vector.complex.ListViewVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.jspecify.annotations.Nullable;

/** Spells the values of Arrow vectors, exactly, as text and as JSON. */
final class Cells {
  /** Adds the text of a row's value, which is not NULL. */
  interface Spelling {
    void write(int row, Text out);
  }

  /** What a column's text may hold. */
  enum Style {
    /** A JSON number or boolean. */
    BARE,
    /** A JSON number, NaN or an infinity. */
    FLOAT,
    /** Letters, digits and signs that neither CSV nor JSON need escape. */
    WORD,
    ANY,
    JSON
  }

  /**
   * The values of one vector, valid while its batch is loaded.
   *
   * @param nulls null if no row is NULL
   */
  record Column(Style style, @Nullable IntPredicate nulls, Spelling spelling) {
    Column(ValueVector vector, Style style, Spelling spelling) {
      this(style, vector.getNullCount() == 0 ? null : vector::isNull, spelling);
    }

    boolean isNull(int row) {
      return nulls != null && nulls.test(row);
    }

    /** The value as plain text; JSON if it is nested. */
    @Nullable String text(int row) {
      if (isNull(row)) {
        return null;
      }
      Text text = new Text();
      spelling.write(row, text);
      return text.toString();
    }

    void json(int row, Text out) {
      if (isNull(row)) {
        out.add(NULL);
      } else if (style == Style.WORD || style == Style.ANY) {
        jsonString(row, out);
      } else {
        int start = out.size();
        spelling.write(row, out);
        if (style == Style.FLOAT && out.at(out.size() - 1) > '9') {
          // JSON has no such numbers, so they are strings, as Spark writes them.
          out.truncate(start);
          jsonString(row, out);
        }
      }
    }

    private void jsonString(int row, Text out) {
      int start = out.add('"').size();
      spelling.write(row, out);
      if (style != Style.WORD) {
        out.escapeForJson(start);
      }
      out.add('"');
    }
  }

  private static final byte[] NULL = "null".getBytes(StandardCharsets.UTF_8);
  private static final byte[] TRUE = "true".getBytes(StandardCharsets.UTF_8);
  private static final byte[] FALSE = "false".getBytes(StandardCharsets.UTF_8);

  private final DictionaryProvider dictionaries;
  private final ZoneId zone;

  Cells(DictionaryProvider dictionaries, ZoneId zone) {
    this.dictionaries = dictionaries;
    this.zone = zone;
  }

  List<Column> of(List<FieldVector> vectors) {
    return vectors.stream().map(this::of).toList();
  }

  /** Spells each row as a JSON object, which has a member for each vector. */
  Spelling objects(List<FieldVector> vectors) {
    Column[] members = of(vectors).toArray(Column[]::new);
    byte[][] keys = new byte[members.length][];
    for (int i = 0; i < keys.length; i++) {
      String name =
          new String(JsonStringEncoder.getInstance().quoteAsString(vectors.get(i).getName()));
      keys[i] = ((i == 0 ? "\"" : ",\"") + name + "\":").getBytes(StandardCharsets.UTF_8);
    }
    return (row, out) -> {
      out.add('{');
      for (int i = 0; i < members.length; i++) {
        members[i].json(row, out.add(keys[i]));
      }
      out.add('}');
    };
  }

  private Column of(FieldVector vector) {
    if (vector.getField().getDictionary() != null) {
      long id = vector.getField().getDictionary().getId();
      return encoded((BaseIntVector) vector, of(dictionaries.lookup(id).getVector()));
    } else if (vector instanceof ExtensionTypeVector<?> extension) {
      return of(extension.getUnderlyingVector());
    }
    return switch (vector.getField().getType().getTypeID()) {
      case Null -> new Column(Style.BARE, row -> true, (row, out) -> {});
      case Bool ->
          new Column(
              vector,
              Style.BARE,
              (row, out) -> out.add(((BitVector) vector).get(row) == 0 ? FALSE : TRUE));
      case Int -> new Column(vector, Style.BARE, integer(vector));
      case FloatingPoint -> new Column(vector, Style.FLOAT, floating(vector));
      case Decimal -> new Column(vector, Style.BARE, decimal(vector));
      case Utf8, LargeUtf8, Utf8View -> new Column(vector, Style.ANY, string(vector));
      case Binary, LargeBinary, BinaryView, FixedSizeBinary ->
          new Column(
              vector,
              Style.ANY,
              (row, out) -> out.add(Base64.getEncoder().encode((byte[]) vector.getObject(row))));
      case Date, Time, Timestamp, Duration ->
          new Column(vector, Style.WORD, TimeText.of(vector, zone));
      case Interval ->
          new Column(
              vector, Style.WORD, (row, out) -> out.add(TimeText.interval(vector.getObject(row))));
      case List, LargeList, FixedSizeList, ListView, LargeListView ->
          new Column(vector, Style.JSON, list(vector));
      case Map -> new Column(vector, Style.JSON, map(vector));
      case Struct -> new Column(vector, Style.JSON, objects(vector.getChildrenFromFields()));
      default ->
          throw new SetupException(
              "The column <%s> cannot be written as text. Choose an --output that ends in .arrow."
                  .formatted(vector.getField()));
    };
  }

  private static Column encoded(BaseIntVector indexes, Column values) {
    return new Column(
        values.style,
        row -> indexes.isNull(row) || values.isNull((int) indexes.getValueAsLong(row)),
        (row, out) -> values.spelling.write((int) indexes.getValueAsLong(row), out));
  }

  private static Spelling integer(FieldVector vector) {
    ArrowBuf data = vector.getDataBuffer();
    if (vector instanceof BigIntVector) {
      return (row, out) -> out.addInteger(data.getLong(8L * row));
    } else if (vector instanceof UInt8Vector) {
      return (row, out) -> out.add(Long.toUnsignedString(data.getLong(8L * row)));
    }
    return (row, out) -> out.addInteger(((BaseIntVector) vector).getValueAsLong(row));
  }

  private static Spelling floating(FieldVector vector) {
    ArrowBuf data = vector.getDataBuffer();
    FloatingPointVector floats = (FloatingPointVector) vector;
    return vector instanceof Float8Vector
        ? (row, out) -> out.addDouble(data.getDouble(8L * row))
        : (row, out) -> out.add(NumberOutput.toString((float) floats.getValueAsDouble(row), true));
  }

  private static Spelling decimal(FieldVector vector) {
    Spelling general = (row, out) -> out.add(((BigDecimal) vector.getObject(row)).toPlainString());
    int scale = vector instanceof DecimalVector decimals ? decimals.getScale() : -1;
    if (scale < 0 || scale > Text.MAX_SCALE) {
      return general;
    }
    ArrowBuf data = vector.getDataBuffer();
    return (row, out) -> {
      long low = data.getLong(16L * row);
      if (data.getLong(16L * row + 8) == low >> 63 && low != Long.MIN_VALUE) {
        out.addDecimal(low, scale);
      } else {
        general.write(row, out);
      }
    };
  }

  private static Spelling string(FieldVector vector) {
    if (!(vector instanceof VarCharVector)) {
      return (row, out) -> out.add(((VariableWidthFieldVector) vector).get(row));
    }
    ArrowBuf offsets = vector.getOffsetBuffer();
    ArrowBuf data = vector.getDataBuffer();
    return (row, out) -> {
      int start = offsets.getInt(4L * row);
      out.add(data, start, offsets.getInt(4L * row + 4) - start);
    };
  }

  private Spelling list(FieldVector vector) {
    return Ranges.of(vector).between('[', of(vector.getChildrenFromFields().get(0))::json, ']');
  }

  private Spelling map(FieldVector vector) {
    List<Column> pair = of(vector.getChildrenFromFields().get(0).getChildrenFromFields());
    Spelling entry =
        (i, out) -> {
          pair.get(0).jsonString(i, out);
          pair.get(1).json(i, out.add(':'));
        };
    return Ranges.of(vector).between('{', entry, '}');
  }

  /** Where each row's elements stand in a list's child. */
  private record Ranges(IntUnaryOperator start, IntUnaryOperator end) {
    static Ranges of(FieldVector vector) {
      if (vector instanceof LargeListVector list) {
        return new Ranges(
            row -> (int) list.getElementStartIndex(row), row -> (int) list.getElementEndIndex(row));
      } else if (vector instanceof ListViewVector view) {
        return sized(view::getElementStartIndex, row -> view.getSizeBuffer().getInt(4L * row));
      } else if (vector instanceof LargeListViewVector view) {
        return sized(
            row -> (int) view.getOffsetBuffer().getLong(8L * row),
            row -> (int) view.getSizeBuffer().getLong(8L * row));
      }
      BaseListVector list = (BaseListVector) vector;
      return new Ranges(list::getElementStartIndex, list::getElementEndIndex);
    }

    private static Ranges sized(IntUnaryOperator start, IntUnaryOperator size) {
      return new Ranges(start, row -> start.applyAsInt(row) + size.applyAsInt(row));
    }

    Spelling between(char opening, Spelling element, char closing) {
      return (row, out) -> {
        out.add(opening);
        for (int first = start.applyAsInt(row), last = end.applyAsInt(row), i = first;
            i < last;
            i++) {
          element.write(i, i == first ? out : out.add(','));
        }
        out.add(closing);
      };
    }
  }
}
