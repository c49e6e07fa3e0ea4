package dev.udfbridge.duckdb;

import java.nio.file.Path;
import java.util.Collection;
import java.util.stream.Collectors;

/** Writes users' text into SQL so that it stays text. */
final class Sql {
  private Sql() {}

  static String text(String value) {
    String quoted = "'" + value.replace("'", "''") + "'";
    return value.contains("\0") ? "(" + quoted.replace("\0", "' || chr(0) || '") + ")" : quoted;
  }

  static String texts(Collection<String> values) {
    return values.stream().map(Sql::text).collect(Collectors.joining(", ", "[", "]"));
  }

  static String limit(long rows) {
    // DuckDB refuses a limit of 2^62 or more.
    return rows < 1L << 62 ? " LIMIT " + rows : "";
  }

  /** Whether all of the text in {@code expression} matches. */
  static String matches(String expression, String pattern) {
    return "regexp_full_match(%s, %s)".formatted(expression, text(pattern));
  }

  /** Exactly this file to read: DuckDB would take a path for a glob, a URL or a home folder. */
  static String file(Path file) {
    return text(file.toAbsolutePath().toString().replaceAll("[*?\\[]", "[$0]"));
  }
}
