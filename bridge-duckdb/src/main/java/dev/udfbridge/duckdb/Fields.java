package dev.udfbridge.duckdb;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.DictionaryUtility;

/** Small operations on Arrow fields. */
final class Fields {
  private Fields() {}

  /** A reader's schema as files hold it: a dictionary column has the type of its values. */
  static Schema messageSchema(ArrowReader reader) throws IOException {
    Schema schema = reader.getVectorSchemaRoot().getSchema();
    return new Schema(
        schema.getFields().stream()
            .map(field -> DictionaryUtility.toMessageFormat(field, reader, new HashSet<>()))
            .toList(),
        schema.getCustomMetadata());
  }

  static Field with(Field field, ArrowType type, List<Field> children) {
    FieldType changed =
        new FieldType(field.isNullable(), type, field.getDictionary(), field.getMetadata());
    return new Field(field.getName(), changed, children);
  }

  /** The first name that stands twice, once {@code key} is applied, among siblings at any depth. */
  static Optional<String> repeatedName(List<Field> fields, UnaryOperator<String> key) {
    Set<String> seen = new HashSet<>();
    for (Field field : fields) {
      Optional<String> repeated =
          seen.add(key.apply(field.getName()))
              ? repeatedName(field.getChildren(), key)
              : Optional.of(field.getName());
      if (repeated.isPresent()) {
        return repeated;
      }
    }
    return Optional.empty();
  }
}
