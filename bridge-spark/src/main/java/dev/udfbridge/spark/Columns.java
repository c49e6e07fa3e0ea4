package dev.udfbridge.spark;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Turns Spark's columns into Arrow's and back. Arrow has no word for a collation or a user-defined
 * type, so each input field is marked, and one that reaches the result gets its own type again.
 */
final class Columns {
  /** The source of a column that the function made. */
  static final int NEW = -1;

  private static final String POSITION = "udfbridge.spark.position";

  private Columns() {}

  static Schema toArrow(StructType columns, ZoneId zone) {
    List<Field> fields = new ArrayList<>();
    for (Field field : Catalyst.arrowSchema(columns, zone).getFields()) {
      Map<String, String> marks = new HashMap<>(field.getMetadata());
      marks.put(POSITION, Integer.toString(fields.size()));
      FieldType type = new FieldType(true, field.getType(), null, marks);
      fields.add(new Field(field.getName(), type, field.getChildren()));
    }
    return new Schema(fields);
  }

  /** For each column of a result, its position in the input, or {@link #NEW}. */
  static List<Integer> sources(Schema result) {
    return result.getFields().stream().map(Columns::source).toList();
  }

  /**
   * The result's columns. Unless each row is one of the input's, any of them may hold NULL: the
   * rows of a table function's {@code terminate} have no input.
   */
  static StructType toSpark(Schema result, StructType input, boolean rowForRow) {
    return new StructType(
        result.getFields().stream()
            .map(field -> toSpark(field, input, rowForRow))
            .toArray(StructField[]::new));
  }

  private static StructField toSpark(Field field, StructType input, boolean rowForRow) {
    if (source(field) == NEW) {
      return new StructField(field.getName(), Catalyst.sparkType(field), true, Metadata.empty());
    }
    StructField original = input.apply(source(field));
    boolean nullable = original.nullable() || !rowForRow;
    return new StructField(field.getName(), original.dataType(), nullable, original.metadata());
  }

  private static int source(Field field) {
    String position = field.getMetadata().get(POSITION);
    return position == null ? NEW : Integer.parseInt(position);
  }
}
