package dev.udfbridge.duckdb;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import java.io.IOException;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Copies JSON records, one a line, with quotes around what DuckDB would change: it parses fractions
 * as doubles, so it would round a long one, and give 1.1 for the text of 1.10.
 */
final class JsonCopy {
  private final JsonFactory json;
  private final DataType records;
  private final IdentityHashMap<DataType, Map<String, DataType>> members = new IdentityHashMap<>();

  JsonCopy(JsonFactory json, DataType records) {
    this.json = json;
    this.records = records;
  }

  /** Copies the record that the parser stands on, and leaves the parser on its last token. */
  void add(JsonParser in, JsonGenerator out) throws IOException {
    copy(in, records, out);
    out.writeRaw('\n');
  }

  /** The type of what a container holds under a key, or as an element; null if it is none. */
  static @Nullable DataType within(@Nullable DataType type) {
    return type instanceof DataType.ArrayOf array
        ? array.element()
        : type instanceof DataType.MapOf map ? map.value() : null;
  }

  static Map<String, DataType> membersOf(DataType type) {
    Map<String, DataType> types = new HashMap<>();
    if (type instanceof DataType.Struct struct) {
      struct.members().forEach(member -> types.put(member.name(), member.type()));
    }
    return types;
  }

  /** Without a type, the value is copied as it stands. */
  private void copy(JsonParser in, @Nullable DataType type, JsonGenerator out) throws IOException {
    JsonToken token = in.currentToken();
    if (token.isStructStart() && type == Simple.STRING) {
      StringWriter text = new StringWriter();
      try (JsonGenerator inner = json.createGenerator(text)) {
        copy(in, null, inner);
      }
      out.writeString(text.toString());
    } else if (token.isStructStart()) {
      copyContainer(in, type, out);
    } else if (!token.isNumeric()) {
      out.copyCurrentEvent(in);
    } else if (type == Simple.STRING || (type != null && JsonShape.isLongFraction(in.getText()))) {
      out.writeString(in.getText());
    } else {
      out.writeNumber(in.getText());
    }
  }

  private void copyContainer(JsonParser in, @Nullable DataType type, JsonGenerator out)
      throws IOException {
    Map<String, DataType> named =
        type == null ? Map.of() : members.computeIfAbsent(type, JsonCopy::membersOf);
    DataType next = within(type);
    out.copyCurrentEvent(in);
    while (!in.nextToken().isStructEnd()) {
      if (in.currentToken() == JsonToken.FIELD_NAME) {
        out.copyCurrentEvent(in);
        next = named.getOrDefault(in.currentName(), within(type));
      } else {
        copy(in, next, out);
      }
    }
    out.copyCurrentEvent(in);
  }
}
