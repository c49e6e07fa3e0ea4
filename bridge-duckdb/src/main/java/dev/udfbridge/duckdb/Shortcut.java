package dev.udfbridge.duckdb;

import dev.udfbridge.duckdb.Tally.Mark;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Converts a CSV column whose every cell the survey has found to fit its type. That needs few
 * checks or none, and is many times faster than a {@link Conversion}.
 *
 * @param checked the conversion, for the cells that the shortcut misses
 */
record Shortcut(String cell, Tally tally, String checked) {
  /** {@code shown} says that the cells themselves gave the separator, so none contradicts it. */
  String number(DataType type, char separator, boolean shown) {
    if (!tally.has(separator == '.' ? Mark.BEYOND_POINT : Mark.BEYOND_COMMA)) {
      return cast(pointed(cell, separator), type.toString());
    }
    String ungrouped = "replace(%s, '%c', '')".formatted(cell, separator == '.' ? ',' : '.');
    return shown ? attempt(pointed(ungrouped, separator), type.toString()) : checked;
  }

  /** {@code formats} are those besides ISO 8601, with {@code /} for any separator. */
  String date(DataType type, List<String> formats, Database database) throws SQLException {
    String name =
        type == Simple.DATE ? "DATE" : type == Simple.TIMESTAMP ? "TIMESTAMPTZ" : "TIMESTAMP";
    if (formats.isEmpty()) {
      return cast(cell, name);
    }
    // Each format that fails costs more than the one that fits, so only a typical cell's is tried.
    String choices =
        formats.stream()
            .flatMap(format -> Stream.of("/", ".", "-", " ").map(by -> format.replace("/", by)))
            .flatMap(Spellings::withTimes)
            .map(format -> "WHEN try_strptime(cell, '%s') IS NOT NULL THEN '%<s'".formatted(format))
            .collect(Collectors.joining(" "));
    String query =
        "SELECT CASE %s ELSE '' END FROM (SELECT %s AS cell)"
            .formatted(choices, Sql.text(tally.typicalDate()));
    String format = database.list(query, row -> row.getString(1)).get(0);
    return format.isEmpty()
        ? checked
        : attempt("try_strptime(%s, '%s')".formatted(cell, format), name);
  }

  private static String pointed(String number, char separator) {
    return separator == '.' ? number : "replace(%s, ',', '.')".formatted(number);
  }

  private String cast(String text, String type) {
    return tally.has(Mark.SPELLED_NULL)
        ? "CASE WHEN NOT %s THEN %s::%s END".formatted(Spellings.isMissing(cell), text, type)
        : text + "::" + type;
  }

  private String attempt(String value, String type) {
    return "coalesce(TRY_CAST(%s AS %s), %s)".formatted(value, type, checked);
  }
}
