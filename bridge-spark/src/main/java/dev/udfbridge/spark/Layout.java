package dev.udfbridge.spark;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The form in which the engine gets a table.
 *
 * <p>Converting a column to Arrow and back is wasted if it only passes through. So a function that
 * adds a column gets its arguments, after one binary column that holds each row in Spark's own
 * format. The engine keeps that beside the results, and spills it, like any other column.
 *
 * @param sources for each of the engine's columns, one of the table's or {@link #WHOLE_ROW}
 */
record Layout(StructType table, List<Integer> sources) implements Serializable {
  static final int WHOLE_ROW = -1;

  /** No parameter has this name, so no function takes the column. */
  private static final StructField PACKED =
      new StructField("\0row", DataTypes.BinaryType, false, Metadata.empty());

  static Layout ofAll(StructType table) {
    return new Layout(table, IntStream.range(0, table.size()).boxed().toList());
  }

  static Layout ofArguments(StructType table, List<Integer> arguments) {
    return arguments.size() == table.size()
        ? ofAll(table)
        : new Layout(table, Stream.concat(Stream.of(WHOLE_ROW), arguments.stream()).toList());
  }

  boolean isPacked() {
    return sources.contains(WHOLE_ROW);
  }

  /**
   * All of the table's columns, for planning. Those that stay packed lose their types, which Arrow
   * may be unable to express.
   */
  Layout outline() {
    StructType outline = new StructType();
    for (StructField field : table.fields()) {
      boolean isSent = sources.contains(outline.size());
      outline = outline.add(field.name(), isSent ? field.dataType() : DataTypes.BinaryType);
    }
    return ofAll(outline);
  }

  /** The engine's columns. */
  StructType sent() {
    return new StructType(
        sources.stream()
            .map(column -> column == WHOLE_ROW ? PACKED : table.apply(column))
            .toArray(StructField[]::new));
  }
}
