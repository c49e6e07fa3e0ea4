package dev.udfbridge.duckdb;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.BaseListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.LargeListViewVector;
import org.apache.arrow.vector.complex.ListViewVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.jspecify.annotations.Nullable;

/** Spells the values of Arrow vectors, exactly, as text and as JSON. */
final class Cells {
  /** The values of one vector, valid while its batch is loaded. */
  interface Column {
    /** The value as plain text; JSON if it is nested. */
    @Nullable String text(int row) throws IOException;

    void json(int row, JsonGenerator out) throws IOException;
  }

  private interface Spelling {
    String text(int row);
  }

  private interface Nesting {
    void json(int row, JsonGenerator out) throws IOException;
  }

  private final JsonFactory json = new JsonFactory();
  private final DictionaryProvider dictionaries;
  private final ZoneId zone;

  Cells(DictionaryProvider dictionaries, ZoneId zone) {
    this.dictionaries = dictionaries;
    this.zone = zone;
  }

  List<Column> of(List<FieldVector> vectors) {
    List<Column> columns = new ArrayList<>();
    vectors.forEach(vector -> columns.add(of(vector)));
    return columns;
  }

  private Column of(FieldVector vector) {
    if (vector.getField().getDictionary() != null) {
      long id = vector.getField().getDictionary().getId();
      return new Encoded((BaseIntVector) vector, of(dictionaries.lookup(id).getVector()));
    } else if (vector instanceof ExtensionTypeVector<?> extension) {
      return of(extension.getUnderlyingVector());
    }
    return switch (vector.getField().getType().getTypeID()) {
      case Null -> new Scalar(vector, false, row -> "");
      case Bool -> new Scalar(vector, false, row -> "" + (((BitVector) vector).get(row) != 0));
      case Int -> new Scalar(vector, false, integer((BaseIntVector) vector));
      case FloatingPoint -> new Scalar(vector, false, floating((FloatingPointVector) vector));
      case Decimal ->
          new Scalar(vector, false, row -> ((BigDecimal) vector.getObject(row)).toPlainString());
      case Utf8, LargeUtf8, Utf8View -> {
        VariableWidthFieldVector strings = (VariableWidthFieldVector) vector;
        yield new Scalar(vector, true, row -> new String(strings.get(row), StandardCharsets.UTF_8));
      }
      case Binary, LargeBinary, BinaryView, FixedSizeBinary ->
          new Scalar(
              vector,
              true,
              row -> Base64.getEncoder().encodeToString((byte[]) vector.getObject(row)));
      case Date, Time, Timestamp, Duration, Interval ->
          new Scalar(vector, true, TimeText.of(vector, zone)::apply);
      case List, LargeList, FixedSizeList, ListView, LargeListView ->
          new Nested(vector, json, list(vector));
      case Map -> new Nested(vector, json, map(vector));
      case Struct -> new Nested(vector, json, struct(vector));
      default ->
          throw new SetupException(
              "The column <%s> cannot be written as text. Choose an --output that ends in .arrow."
                  .formatted(vector.getField()));
    };
  }

  private static Spelling integer(BaseIntVector vector) {
    return vector instanceof UInt8Vector
        ? row -> Long.toUnsignedString(vector.getValueAsLong(row))
        : row -> Long.toString(vector.getValueAsLong(row));
  }

  // Jackson gives the shortest digits that read back the same; the JDK does so only from 19 on.
  private static Spelling floating(FloatingPointVector vector) {
    return vector instanceof Float8Vector
        ? row -> NumberOutput.toString(vector.getValueAsDouble(row), true)
        : row -> NumberOutput.toString((float) vector.getValueAsDouble(row), true);
  }

  private Nesting list(FieldVector vector) {
    Column elements = of(vector.getChildrenFromFields().get(0));
    Ranges ranges = Ranges.of(vector);
    return (row, out) -> {
      out.writeStartArray();
      for (int i = ranges.start.applyAsInt(row), end = ranges.end.applyAsInt(row); i < end; i++) {
        elements.json(i, out);
      }
      out.writeEndArray();
    };
  }

  private Nesting map(FieldVector vector) {
    List<Column> pair = of(vector.getChildrenFromFields().get(0).getChildrenFromFields());
    Ranges ranges = Ranges.of(vector);
    return (row, out) -> {
      out.writeStartObject();
      for (int i = ranges.start.applyAsInt(row), end = ranges.end.applyAsInt(row); i < end; i++) {
        out.writeFieldName(String.valueOf(pair.get(0).text(i)));
        pair.get(1).json(i, out);
      }
      out.writeEndObject();
    };
  }

  private Nesting struct(FieldVector vector) {
    List<FieldVector> children = vector.getChildrenFromFields();
    List<String> names = children.stream().map(FieldVector::getName).toList();
    List<Column> members = of(children);
    return (row, out) -> object(names, members, row, out);
  }

  static void object(List<String> names, List<Column> members, int row, JsonGenerator out)
      throws IOException {
    out.writeStartObject();
    for (int i = 0; i < names.size(); i++) {
      out.writeFieldName(names.get(i));
      members.get(i).json(row, out);
    }
    out.writeEndObject();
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
  }

  private record Scalar(ValueVector vector, boolean quoted, Spelling spelling) implements Column {
    @Override
    public @Nullable String text(int row) {
      return vector.isNull(row) ? null : spelling.text(row);
    }

    @Override
    public void json(int row, JsonGenerator out) throws IOException {
      String text = text(row);
      if (text == null) {
        out.writeNull();
      } else if (quoted || text.equals("NaN") || text.endsWith("Infinity")) {
        // JSON has no such numbers, so they are strings, as Spark writes them.
        out.writeString(text);
      } else {
        out.writeRawValue(text);
      }
    }
  }

  private record Nested(ValueVector vector, JsonFactory factory, Nesting nesting)
      implements Column {
    @Override
    public @Nullable String text(int row) throws IOException {
      if (vector.isNull(row)) {
        return null;
      }
      StringWriter text = new StringWriter();
      try (JsonGenerator out = factory.createGenerator(text)) {
        nesting.json(row, out);
      }
      return text.toString();
    }

    @Override
    public void json(int row, JsonGenerator out) throws IOException {
      if (vector.isNull(row)) {
        out.writeNull();
      } else {
        nesting.json(row, out);
      }
    }
  }

  private record Encoded(BaseIntVector indexes, Column values) implements Column {
    @Override
    public @Nullable String text(int row) throws IOException {
      return indexes.isNull(row) ? null : values.text((int) indexes.getValueAsLong(row));
    }

    @Override
    public void json(int row, JsonGenerator out) throws IOException {
      if (indexes.isNull(row)) {
        out.writeNull();
      } else {
        values.json((int) indexes.getValueAsLong(row), out);
      }
    }
  }
}
