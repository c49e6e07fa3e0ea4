package dev.udfbridge.duckdb;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/** What one column of a CSV file holds. */
final class Tally {
  /** Something that at least one cell has. */
  enum Mark {
    FILLED("cell <> ''"),
    PADDED(isPadded("cell")),
    /** A label such as "Total" in the first column. */
    TOTAL("CASE WHEN i = 0 THEN %s END".formatted(Spellings.isTotal("cell"))),
    /** A missing value that is spelled out. */
    SPELLED_NULL("kind = %d AND cell IS NOT NULL".formatted(Kind.MISSING.ordinal())),
    /** A number with more than digits, decimal points, exponents and leading signs. */
    BEYOND_POINT(inNumbers("NOT " + Sql.matches("cell", "[-+.\\deE]*\\d"))),
    /** The same, for decimal commas. */
    BEYOND_COMMA(inNumbers("NOT " + Sql.matches("cell", "[-+,\\deE]*\\d"))),
    /**
     * 18 significant digits, or 16 before the decimal separator: maybe more than a double has.
     * Without its anchor the pattern has a state for each mix of zeros and other digits.
     */
    MANY_DIGITS(
        inNumbers(
            "strlen(cell) > %d AND NOT regexp_matches(cell, '[eE]') AND regexp_matches(cell, '^[^1-9]*[1-9](\\D?\\d){17}|\\d{16}[.,]|(\\D\\d{3}){5}')"
                .formatted(Digits.OF_DOUBLE))),
    CLOCK(inDates("contains(cell, ':')")),
    NANOSECONDS(inDates("regexp_matches(cell, '\\.\\d{6}0*[1-9]')"));

    /** A test of {@code cell}, which is of {@code kind} and in column {@code i}. */
    final String sql;

    Mark(String sql) {
      this.sql = sql;
    }

    private static String inNumbers(String test) {
      return "CASE WHEN kind BETWEEN %d AND %d THEN %s END"
          .formatted(Kind.INTEGER.ordinal(), Kind.COMMA_OR_THOUSANDS.ordinal(), test);
    }

    private static String inDates(String test) {
      return "CASE WHEN kind >= %d THEN %s END".formatted(Kind.DATE.ordinal(), test);
    }
  }

  private final Map<Kind, Long> counts = new EnumMap<>(Kind.class);
  private final Set<Mark> marks = EnumSet.noneOf(Mark.class);
  private boolean startsTyped;
  private String typical = "";
  private long typicalCount;

  static String isPadded(String cell) {
    return "(prefix(%s, ' ') OR suffix(%<s, ' '))".formatted(cell);
  }

  /** Takes in one pass's cells of a kind. Passes overlap, so the larger count holds. */
  void add(Kind kind, long count, Set<Mark> found) {
    counts.merge(kind, count, Math::max);
    marks.addAll(found);
  }

  /** Takes a date that stands for so many of its kind. */
  void addDate(String cell, long count) {
    if (count > typicalCount) {
      typical = cell;
      typicalCount = count;
    }
  }

  /** A date of the commonest kind; empty if there is none. */
  String typicalDate() {
    return typical;
  }

  /** Says that the first rows have been added. */
  void endSample() {
    startsTyped = typed() > count(Kind.TEXT);
  }

  Set<Kind> kinds() {
    return counts.keySet();
  }

  /** Exact for {@link Kind#TEXT} among typed values; {@link Usual} cells may go uncounted. */
  long count(Kind kind) {
    return counts.getOrDefault(kind, 0L);
  }

  boolean has(Kind kind) {
    return counts.containsKey(kind);
  }

  boolean has(Mark mark) {
    return marks.contains(mark);
  }

  boolean showsPoint() {
    return (has(Kind.POINT) || has(Kind.COMMA_GROUPS)) && !has(Kind.TEXT);
  }

  boolean showsComma() {
    return (has(Kind.COMMA) || has(Kind.POINT_GROUPS)) && !has(Kind.TEXT);
  }

  /** Whether someone who looks at the file would take the column for numbers, dates or the like. */
  boolean looksTyped() {
    return startsTyped || typed() > count(Kind.TEXT);
  }

  long typed() {
    long all = counts.values().stream().mapToLong(Long::longValue).sum();
    return all - count(Kind.TEXT) - count(Kind.IDENTIFIER) - count(Kind.MISSING);
  }
}
