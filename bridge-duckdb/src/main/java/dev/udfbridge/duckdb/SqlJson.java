package dev.udfbridge.duckdb;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.udfbridge.core.value.CellReader;
import dev.udfbridge.core.value.CellWriter;
import dev.udfbridge.types.DataType;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;

/**
 * Lists, maps and structs as JSON, since DuckDB's Java functions take none of them. Every number is
 * read and written as text, so none passes through a double.
 */
final class SqlJson {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private SqlJson() {}

  /** Adds the value that DuckDB's {@code to_json} wrote. */
  static void read(String json, CellWriter column) throws IOException {
    try (JsonParser parser = JSON.createParser(json)) {
      parser.nextToken();
      read(parser, column);
    }
  }

  private static void read(JsonParser parser, CellWriter column) throws IOException {
    DataType type = column.type();
    if (parser.currentToken() == JsonToken.VALUE_NULL) {
      column.addNull();
    } else if (!SqlType.isNested(type)) {
      column.add(SqlLiterals.parse(parser.getText(), type));
    } else {
      // A map's names are its keys, and alternate with its values.
      List<CellWriter> children = column.children();
      for (int item = 0; !parser.nextToken().isStructEnd(); ) {
        if (parser.currentToken() != JsonToken.FIELD_NAME || type instanceof DataType.MapOf) {
          read(parser, children.get(item++ % children.size()));
        }
      }
      column.endNested();
    }
  }

  /** The JSON that DuckDB casts to this value. */
  static String write(CellReader column, int row) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = JSON.createGenerator(text)) {
      write(column, row, out);
    }
    return text.toString();
  }

  private static void write(CellReader column, int row, JsonGenerator out) throws IOException {
    DataType type = column.type();
    List<CellReader> children = column.children();
    if (column.isNull(row)) {
      out.writeNull();
    } else if (type instanceof DataType.ArrayOf) {
      out.writeStartArray();
      for (int i = column.start(row); i < column.end(row); i++) {
        write(children.get(0), i, out);
      }
      out.writeEndArray();
    } else if (type instanceof DataType.MapOf map) {
      out.writeStartObject();
      for (int i = column.start(row); i < column.end(row); i++) {
        out.writeFieldName(SqlLiterals.format(children.get(0).getValue(i), map.key()));
        write(children.get(1), i, out);
      }
      out.writeEndObject();
    } else if (type instanceof DataType.Struct struct) {
      out.writeStartObject();
      for (int i = 0; i < children.size(); i++) {
        out.writeFieldName(struct.members().get(i).name());
        write(children.get(i), row, out);
      }
      out.writeEndObject();
    } else {
      out.writeString(SqlLiterals.format(column.getValue(row), type));
    }
  }
}
