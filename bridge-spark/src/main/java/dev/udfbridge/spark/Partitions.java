package dev.udfbridge.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.struct;

import dev.udfbridge.Step;
import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.error.SetupException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * A step's input, laid out so that each partition can run alone.
 *
 * @param nested whether column {@code t} holds a whole row of table {@code t}, or else NULL. The
 *     tables then follow each other in a partition.
 */
record Partitions(Dataset<Row> rows, boolean nested) {
  private static final String TABLE = "table";

  /** Rows of one key in one partition, in the ascending order that the engine streams. */
  static Partitions grouped(List<Dataset<Row>> tables, Step step) {
    List<String> keys = step.keys();
    step.order().forEach(column -> comparable(tables.get(0).schema(), column));
    if (tables.size() == 1 && !keys.isEmpty()) {
      Column[] columns = keys(tables.get(0).schema(), keys).toArray(Column[]::new);
      Dataset<Row> rows = numbered(tables.get(0));
      return new Partitions(rows.repartition(columns).sortWithinPartitions(columns), false);
    }
    Dataset<Row> all = nest(tables, 0, keys);
    if (tables.size() > 1) {
      all = all.union(nest(tables, 1, keys));
    }
    List<Column> order = IntStream.range(0, keys.size()).mapToObj(i -> col("key" + i)).toList();
    Dataset<Row> together =
        keys.isEmpty() ? inOnePartition(all) : all.repartition(order.toArray(Column[]::new));
    List<Column> tableThenKeys = new ArrayList<>(order);
    tableThenKeys.add(0, col(TABLE));
    return new Partitions(
        together
            .sortWithinPartitions(tableThenKeys.toArray(Column[]::new))
            .select(columns(tables.size())),
        true);
  }

  /** The same rows under names that Spark cannot mistake: a user's may repeat, or hold dots. */
  private static Dataset<Row> numbered(Dataset<Row> rows) {
    return rows.toDF(
        IntStream.range(0, rows.schema().size()).mapToObj(Partitions::name).toArray(String[]::new));
  }

  static String name(int column) {
    return "c" + column;
  }

  private static Column[] columns(int count) {
    return IntStream.range(0, count).mapToObj(i -> col(name(i))).toArray(Column[]::new);
  }

  private static List<Column> keys(StructType columns, List<String> keys) {
    return keys.stream().map(key -> col(name(comparable(columns, key)))).toList();
  }

  /** The position of a column that Spark and the engine compare alike. */
  private static int comparable(StructType columns, String name) {
    int position = ColumnNames.require(List.of(columns.fieldNames()), name);
    if (Catalyst.isCollated(columns.apply(position).dataType())) {
      throw new SetupException(
          "The column %s has a collation, but rows are grouped and ordered by exact text. Use a plain string, such as lower(%s) collate utf8_binary."
              .formatted(name, name));
    }
    return position;
  }

  /** The union of these widens integer keys to one type, so that equal keys hash alike. */
  private static Dataset<Row> nest(List<Dataset<Row>> tables, int table, List<String> keys) {
    StructType schema = tables.get(table).schema();
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < tables.size(); i++) {
      columns.add((i == table ? struct(columns(schema.size())) : lit(null)).as(name(i)));
    }
    columns.add(lit(table).as(TABLE));
    List<Column> found = keys(schema, keys);
    IntStream.range(0, found.size()).forEach(i -> columns.add(found.get(i).as("key" + i)));
    return numbered(tables.get(table)).select(columns.toArray(Column[]::new));
  }

  /**
   * Spark runs no task over no rows, yet an aggregate without keys has a result there too. A last
   * row that belongs to no table keeps the task.
   */
  private static Dataset<Row> inOnePartition(Dataset<Row> rows) {
    Dataset<Row> filler = rows.sparkSession().range(1).select(lit(Integer.MAX_VALUE).as(TABLE));
    return rows.unionByName(filler, true).repartition(1);
  }
}
