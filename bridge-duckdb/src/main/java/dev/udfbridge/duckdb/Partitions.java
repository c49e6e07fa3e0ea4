package dev.udfbridge.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.types.DataType.Simple;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The columns that Spark's {@code partitionBy} moves into folder names such as {@code year=2024}.
 *
 * <p>DuckDB's own option is not used: it also reads the folders above the input, and types each
 * file's values apart, so that {@code 007} would become 7.
 */
final class Partitions {
  private static final String NULL = "__HIVE_DEFAULT_PARTITION__";

  private Partitions() {}

  /** The queries, each with the columns that the folders below {@code input} give its file. */
  static List<Query> addTo(List<Query> queries, String input) {
    Path top = Path.of(input);
    Set<String> text = new HashSet<>();
    for (Query query : queries) {
      values(query.file(), top)
          .forEach(
              (name, value) -> {
                if (!value.equals(NULL) && !value.matches("0|-?[1-9][0-9]{0,17}")) {
                  text.add(name);
                }
              });
    }
    return queries.stream().map(query -> with(query, values(query.file(), top), text)).toList();
  }

  private static Query with(Query query, Map<String, String> values, Set<String> text) {
    List<Field> fields = new ArrayList<>(query.fields());
    StringBuilder added = new StringBuilder();
    values.forEach(
        (name, value) -> {
          if (ColumnNames.find(ColumnNames.of(query.fields()), name) < 0) {
            boolean isText = text.contains(name);
            fields.add(ArrowFields.of(name, isText ? Simple.STRING : Simple.BIGINT, "UTC"));
            added.append(", ").append(value.equals(NULL) ? "NULL" : Sql.text(value));
            added.append(isText ? "::VARCHAR" : "::BIGINT").append(" AS p").append(fields.size());
          }
        });
    return added.isEmpty()
        ? query
        : new Query(query.file(), fields, "SELECT *" + added + " FROM (" + query.sql() + ")");
  }

  private static Map<String, String> values(Path file, Path top) {
    Map<String, String> values = new LinkedHashMap<>();
    for (int i = 0; i < file.getNameCount() - 1; i++) {
      String folder = file.getName(i).toString();
      int sign = folder.indexOf('=');
      boolean named = i < top.getNameCount() && top.getName(i).equals(file.getName(i));
      if (sign > 0 && !named) {
        values.put(unescape(folder.substring(0, sign)), unescape(folder.substring(sign + 1)));
      }
    }
    return values;
  }

  /** Only percent escapes count: a plus is a plus, and a stray percent sign is itself. */
  private static String unescape(String name) {
    return URLDecoder.decode(
        name.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }
}
