package dev.udfbridge.spark;

import static org.apache.spark.sql.functions.col;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Picks the user's columns from the structs that {@link Catalyst#mapPartitions} gives. */
final class Output {
  private Output() {}

  /** The engine's columns, as they are. */
  static Column[] ofEngine(StructType result) {
    return IntStream.range(0, result.size())
        .mapToObj(i -> field(Catalyst.RESULT, i, result.apply(i)))
        .toArray(Column[]::new);
  }

  /**
   * For a packed {@link Layout}: the input's own columns and the new one.
   *
   * @param whole what the engine would give for all columns of {@code input}
   * @param packed what it gives
   */
  static Column[] ofPacked(Schema whole, Schema packed, StructType input) {
    StructType result = Columns.toSpark(whole, input, true);
    List<Integer> sources = Columns.sources(whole);
    int added = Columns.sources(packed).indexOf(Columns.NEW);
    return IntStream.range(0, result.size())
        .mapToObj(
            i ->
                sources.get(i) == Columns.NEW
                    ? field(Catalyst.RESULT, added, result.apply(i))
                    : field(Catalyst.INPUT, sources.get(i), result.apply(i)))
        .toArray(Column[]::new);
  }

  private static Column field(String struct, int position, StructField as) {
    return col(struct).getField(Partitions.name(position)).as(as.name(), as.metadata());
  }
}
