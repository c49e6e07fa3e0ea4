package dev.udfbridge.duckdb;

import static dev.udfbridge.duckdb.Sql.matches;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one cell of a CSV file looks like. The kinds in a column settle its type. */
enum Kind {
  MISSING,
  TEXT,
  /** Digits that are no quantity: with a leading zero, like a phone number, or beyond 64 bits. */
  IDENTIFIER,
  BOOLEAN,
  INTEGER,
  /** An integer that a double may not hold. */
  LONG_INTEGER,
  /** A number that reads the same with either decimal separator: 1e5, NaN. */
  REAL,
  POINT,
  COMMA,
  /** 1,234,567: an integer, in a file whose decimal separator is a point. */
  COMMA_GROUPS,
  /** 1.234.567 */
  POINT_GROUPS,
  /** 1.234 */
  POINT_OR_THOUSANDS,
  /** 1,234 */
  COMMA_OR_THOUSANDS,
  TIME,
  DATE,
  TIMESTAMP,
  INSTANT,
  /** A date with its year first or its month named, or in the user's format. */
  PLAIN_DATE,
  DAY_FIRST,
  MONTH_FIRST,
  DAY_OR_MONTH_FIRST,
  SHORT_YEAR;

  boolean isNumber() {
    return compareTo(INTEGER) >= 0 && compareTo(COMMA_OR_THOUSANDS) <= 0;
  }

  boolean isDate() {
    return compareTo(DATE) >= 0;
  }

  /** SQL for the ordinal of a cell's kind. The commonest and cheapest tests come first. */
  static String sql(String cell, @Nullable String dateFormat) {
    String iso = Spellings.ISO_DATE + "[T ]" + Spellings.CLOCK;
    return cases(
        TEXT.code(),
        MISSING.when(cell + " IS NULL"),
        dateFormat == null ? "" : PLAIN_DATE.when(parses(cell, List.of(dateFormat))),
        INTEGER.when(matches(cell, "-?(0|[1-9]\\d{0,14})")),
        POINT.when(matches(cell, "-?(0\\.\\d+|[1-9]\\d*\\.(\\d\\d?|\\d{4,}))")),
        MISSING.when(Spellings.isMissing(cell)),
        when(matches(cell, "\\D*"), word(cell)),
        when(matches(cell, Spellings.ISO_DATE), DATE.ifCasts(cell, "DATE")),
        when(matches(cell, iso), TIMESTAMP.ifCasts(cell, "TIMESTAMP")),
        when(matches(cell, iso + Spellings.OFFSET), INSTANT.ifCasts(cell, "TIMESTAMPTZ")),
        TIME.when(matches(cell, "([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(\\.\\d{1,9})?")),
        IDENTIFIER.when(matches(cell, "[-+]?0\\d+([.,]\\d+)?|\\+[\\d ]{7,}|\\d+[eE]\\d{3,}")),
        when(
            matches(cell, "-?\\d+"),
            cases(IDENTIFIER.code(), LONG_INTEGER.when(casts(cell, "BIGINT")))),
        when(
            matches(cell, "\\w+[-/., ]+\\w+[-/., ]+\\d{4}(,? .*)?|\\d{4}[-/.]\\d\\d?[-/.].*"),
            date(Spellings.slashed(cell))),
        SHORT_YEAR.when(
            matches(
                cell,
                "([0-3]?\\d/[0-3]?\\d/|[0-3]\\d\\.[01]\\d\\.|[0-3]?\\d-[A-Z][a-z]{2}-)\\d\\d( .*)?")),
        when(matches(cell, "[-+\u2212(]?[\\d.,].*"), number(Spellings.signed(cell))));
  }

  private static String word(String cell) {
    return cases(
        TEXT.code(),
        BOOLEAN.when(matches(cell, "(?i)true|false")),
        REAL.when(matches(cell, Spellings.NOT_FINITE)));
  }

  private static String number(String cell) {
    String point = matches(cell, Spellings.number('.'));
    String comma = matches(cell, Spellings.number(','));
    return cases(
        TEXT.code(),
        INTEGER.when(matches(cell, "[-+]?\\d{1,15}")),
        POINT_OR_THOUSANDS.when(matches(cell, "[-+]?[1-9]\\d{0,2}\\.\\d{3}")),
        COMMA_OR_THOUSANDS.when(matches(cell, "[-+]?[1-9]\\d{0,2},\\d{3}")),
        // Phone numbers and addresses such as 10.100.200.250 are grouped as thousands are.
        TEXT.when(matches(cell, "\\d{3} \\d{3} \\d{3}|\\d{1,3}(\\.[012]\\d\\d){3}")),
        INTEGER.when(matches(cell, "[-+]?[1-9]\\d{0,2}([" + Spellings.SPACERS + "]\\d{3}){1,4}")),
        COMMA_GROUPS.when(matches(cell, "[-+]?[1-9]\\d{0,2}(,\\d{3}){2,4}")),
        POINT_GROUPS.when(matches(cell, "[-+]?[1-9]\\d{0,2}(\\.\\d{3}){2,4}")),
        TEXT.when("isinf(TRY_CAST(%s AS DOUBLE))".formatted(cell)),
        REAL.when(point + " AND " + comma),
        POINT.when(point),
        COMMA.when(comma));
  }

  private static String date(String cell) {
    String dayFirst = parses(cell, List.of(Spellings.DAY_FIRST));
    String monthFirst = parses(cell, List.of(Spellings.MONTH_FIRST));
    return cases(
        TEXT.code(),
        when(
            matches(cell, "\\d\\d?/\\d\\d?/.*"),
            cases(
                TEXT.code(),
                DAY_OR_MONTH_FIRST.when(dayFirst + " AND " + monthFirst),
                DAY_FIRST.when(dayFirst),
                MONTH_FIRST.when(monthFirst))),
        PLAIN_DATE.when(parses(cell, Spellings.PLAIN_DATES)));
  }

  private static String parses(String cell, List<String> formats) {
    return Spellings.parsed(cell, formats) + " IS NOT NULL";
  }

  private static String casts(String cell, String type) {
    return "TRY_CAST(%s AS %s) IS NOT NULL".formatted(cell, type);
  }

  private String ifCasts(String cell, String type) {
    return cases(TEXT.code(), when(casts(cell, type)));
  }

  private String code() {
    return Integer.toString(ordinal());
  }

  private String when(String condition) {
    return when(condition, code());
  }

  private static String when(String condition, String result) {
    return " WHEN " + condition + " THEN " + result;
  }

  private static String cases(String otherwise, String... whens) {
    return "CASE" + String.join("", whens) + " ELSE " + otherwise + " END";
  }
}
