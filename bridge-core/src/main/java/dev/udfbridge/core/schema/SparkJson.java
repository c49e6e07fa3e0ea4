package dev.udfbridge.core.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Member;
import dev.udfbridge.types.DataType.Simple;
import java.util.Map;

/** Writes types in Spark's JSON, the form in which workers read them. */
public final class SparkJson {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
  private static final Map<DataType, String> UNLIKE_DDL =
      Map.of(
          Simple.TINYINT, "byte",
          Simple.SMALLINT, "short",
          Simple.INT, "integer",
          Simple.BIGINT, "long",
          Simple.TIME, "time(6)");

  private SparkJson() {}

  public static String of(DataType type) {
    return node(type).toString();
  }

  private static JsonNode node(DataType type) {
    if (type instanceof DataType.ArrayOf array) {
      return nested("array").put("containsNull", true).set("elementType", node(array.element()));
    } else if (type instanceof DataType.MapOf map) {
      ObjectNode node = nested("map").put("valueContainsNull", true);
      node.set("keyType", node(map.key()));
      return node.set("valueType", node(map.value()));
    } else if (type instanceof DataType.Struct struct) {
      ObjectNode node = nested("struct");
      ArrayNode fields = node.putArray("fields");
      for (Member member : struct.members()) {
        ObjectNode field = fields.addObject().put("name", member.name()).put("nullable", true);
        field.set("type", node(member.type()));
        field.putObject("metadata");
      }
      return node;
    }
    return JSON.textNode(UNLIKE_DDL.getOrDefault(type, type.toString()));
  }

  private static ObjectNode nested(String kind) {
    return JSON.objectNode().put("type", kind);
  }
}
