package dev.udfbridge.engine.function;

import com.fasterxml.jackson.databind.JsonNode;
import dev.udfbridge.Mode;
import dev.udfbridge.Serializer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What only Python knows about a function.
 *
 * @param container {@code python}, {@code pandas} or {@code pyarrow}
 * @param returns DDL from the decorator or the hint
 * @param parameters null where Python gives no signature
 * @param packages which of pandas and pyarrow are installed
 */
public record Description(
    Mode mode,
    String container,
    boolean streamsGroups,
    @Nullable String returns,
    @Nullable Serializer serializer,
    @Nullable List<Parameter> parameters,
    Set<String> packages) {

  /** {@code kind} is {@code positional}, {@code keyword}, {@code varargs} or {@code varkw}. */
  public record Parameter(String name, String kind, boolean hasDefault) {}

  /** Whether the function gives one result for each row. */
  public boolean answersEachRow() {
    return mode == Mode.ROW || mode == Mode.SCALAR || mode == Mode.ITERATOR;
  }

  /** Whether it takes frames of columns, not one argument for each column. */
  boolean takesFrames() {
    return mode == Mode.MAP || mode == Mode.GROUPED_MAP || mode == Mode.COGROUPED_MAP;
  }

  static Description of(JsonNode json) {
    List<Parameter> parameters = new ArrayList<>();
    for (JsonNode each : json.path("parameters")) {
      parameters.add(
          new Parameter(
              each.path("name").asText(),
              each.path("kind").asText(),
              each.path("has_default").asBoolean()));
    }
    Set<String> packages = new HashSet<>();
    json.path("packages").forEach(name -> packages.add(name.asText()));
    String serializer = json.path("serializer").textValue();
    return new Description(
        Mode.valueOf(json.path("mode").asText().toUpperCase(Locale.ROOT).replace('-', '_')),
        json.path("container").asText(),
        json.path("streams_groups").asBoolean(),
        json.path("returns").textValue(),
        serializer == null ? null : Serializer.valueOf(serializer.toUpperCase(Locale.ROOT)),
        json.hasNonNull("parameters") ? parameters : null,
        packages);
  }
}
