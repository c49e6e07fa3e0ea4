package dev.udfbridge.duckdb;

import java.util.List;
import java.util.stream.Stream;

/** The ways in which text files spell numbers, dates and missing values, as SQL over a cell. */
final class Spellings {
  /** These stand for NULL, except in a text column. */
  static final List<String> MISSING =
      List.of("", "-", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaT", "NULL", "null", "None", "\\N");

  /** What may group thousands beside either decimal separator. */
  static final String SPACERS = " \u00a0\u202f'\u2019";

  static final String NOT_FINITE = "(?i)[-+]?(nan|inf|infinity)";
  static final String EXPONENT = "([eE][-+]?\\d+)?";
  static final String CLOCK = "\\d\\d?:\\d\\d(:\\d\\d(\\.\\d{1,9})?)?";
  static final String OFFSET = " ?(Z|UTC|[-+]\\d\\d(:?\\d\\d(:\\d\\d)?)?)";
  static final String ISO_DATE = "\\d{4}-\\d\\d-\\d\\d";

  /** How a row of totals is labelled. */
  static final String TOTAL = "(?i)(grand )?(totals?|totale|totaal|sum|summe|gesamt|somme|suma):?";

  /** The date formats that cannot be mistaken, with {@code /} for any separator. */
  static final List<String> PLAIN_DATES =
      List.of("%Y/%m/%d", "%d/%b/%Y", "%d/%B/%Y", "%b/%d/%Y", "%B/%d/%Y");

  static final String DAY_FIRST = "%d/%m/%Y";
  static final String MONTH_FIRST = "%m/%d/%Y";

  private static final List<String> TIMES_OF_DAY =
      List.of("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p");

  private Spellings() {}

  static String isMissing(String cell) {
    return "%s IN %s".formatted(cell, Sql.texts(MISSING).replace('[', '(').replace(']', ')'));
  }

  /** Asks for the length first, which spares most text the pattern. */
  static String isTotal(String cell) {
    return "CASE WHEN strlen(%s) <= 16 THEN %s ELSE false END"
        .formatted(cell, Sql.matches(cell, TOTAL));
  }

  /** The pattern of a number with this decimal separator, whose thousands may be grouped. */
  static String number(char separator) {
    String grouping = "[" + groupers(separator) + "]";
    return "[-+]?((\\d+|[1-9]\\d{0,2}(%s\\d{3})+)([%c]\\d*)?|[%<c]\\d+)%s"
        .formatted(grouping, separator, EXPONENT);
  }

  /** The cell with a plain minus for a typographic one, and for (1.50) and 1.50- in accounts. */
  static String signed(String cell) {
    return "regexp_replace(%s, '^(?:\u2212(.*)|\\((.*[.,]\\d+)\\)|(.*[.,]\\d+)-)$', '-\\1\\2\\3')"
        .formatted(cell);
  }

  /** A cell that matches {@link #number}, as DuckDB spells numbers. */
  static String plainNumber(String cell, char separator) {
    return "translate(%s, %s, '.')".formatted(cell, Sql.text(separator + groupers(separator)));
  }

  private static String groupers(char separator) {
    return (separator == '.' ? "," : ".") + SPACERS;
  }

  /** The cell with {@code /} between the parts of the date that it starts with. */
  static String slashed(String cell) {
    return "regexp_replace(%s, '^(\\w+)[-/., ]+(\\w+)[-/., ]+(\\d+),?', '\\1/\\2/\\3')"
        .formatted(cell);
  }

  /** The timestamp of a date in one of these formats, with or without a time of day; else NULL. */
  static String parsed(String cell, List<String> dateFormats) {
    List<String> formats = dateFormats.stream().flatMap(Spellings::withTimes).toList();
    return "try_strptime(%s, %s)".formatted(cell, Sql.texts(formats));
  }

  static Stream<String> withTimes(String format) {
    return hasTime(format) ? Stream.of(format) : TIMES_OF_DAY.stream().map(time -> format + time);
  }

  static boolean hasTime(String format) {
    return format.matches(".*%-?[HIMSTXc].*");
  }
}
