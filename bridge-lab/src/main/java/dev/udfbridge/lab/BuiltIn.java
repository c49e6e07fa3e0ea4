package dev.udfbridge.lab;

import dev.udfbridge.Bridge;
import dev.udfbridge.Mode;
import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.core.vector.ArrowSources;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.duckdb.Sql;
import dev.udfbridge.error.SetupException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * SQL that stands in for a workload's function.
 *
 * @param whole the query that gives the columns which the job gives
 * @param bare the query without the input columns that only pass through, which is the one to time
 */
record BuiltIn(String whole, String bare) {
  private static final List<String> TABLES = List.of("input", "second");
  private static final Pattern QUERY = Pattern.compile("(?is)\\s*(select|with|from)\\b.*");

  /** {@code sql} is an expression, or a query. Reads nothing from {@code inputs}. */
  static BuiltIn of(String sql, Workload job, Inputs inputs) {
    Mode mode = inputs.bridge.modeOf(job.udf);
    List<String> columns = inputs.columns();
    Workload workload = job.named(mode, columns);
    if (QUERY.matcher(sql).matches()) {
      return new BuiltIn(sql, sql);
    } else if (workload.result == null) {
      throw new SetupException(
          "%s returns whole rows in %s mode, so no expression can stand for it. Give a query, such as SELECT ... FROM input."
              .formatted(workload.udf, mode));
    }
    // The line ends a comment that the expression may end with.
    String result = "(" + sql + "\n) AS " + Sql.name(workload.result);
    String bare = "SELECT " + result + " FROM input";
    boolean aggregates = inputs.plan(workload).planHas("ArrowAggregatePython");
    List<String> kept =
        aggregates
            ? workload.keys.stream().map(k -> columns.get(ColumnNames.require(columns, k))).toList()
            : columns;
    List<String> selected = new ArrayList<>(kept.stream().map(Sql::name).toList());
    String groups = aggregates && !kept.isEmpty() ? " GROUP BY " + String.join(", ", selected) : "";
    int replaced = ColumnNames.find(kept, workload.result);
    if (replaced < 0) {
      selected.add(result);
    } else {
      selected.set(replaced, result);
    }
    return new BuiltIn(
        "SELECT " + String.join(", ", selected) + " FROM input" + groups, bare + groups);
  }

  /** Closes {@code inputs}, at once or with the result, which the caller closes. */
  static BatchSource run(String query, List<BatchSource> inputs, Bridge bridge) {
    Map<String, ArrowReader> tables = new HashMap<>();
    for (int i = 0; i < inputs.size(); i++) {
      tables.put(TABLES.get(i), ArrowSources.reader(inputs.get(i), bridge.allocator()));
    }
    return ArrowSources.of(
        Sql.query(query, tables, zoneOf(bridge), bridge.allocator()), bridge.allocator());
  }

  /** A bridge labels its timestamps with its session zone. */
  private static String zoneOf(Bridge bridge) {
    var field = bridge.fromRows("t timestamp", List.of()).schema().getFields().get(0);
    return Objects.requireNonNull(((ArrowType.Timestamp) field.getType()).getTimezone());
  }
}
