package dev.udfbridge.duckdb;

import dev.udfbridge.error.InputException;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** What every row of one CSV file holds: types are settled by all rows, never by a sample. */
final class CsvSurvey {
  private static final int SAMPLE_ROWS = 4096;
  private static final String PLAIN = "[-+.\\deE]*\\d";
  // 18 significant digits, or 16 before the decimal separator.
  private static final String MANY_DIGITS = "[1-9](\\D?\\d){17}|\\d{16}[.,]|(\\D\\d{3}){5}";
  private static final String TOTAL =
      "(?i)(grand )?(totals?|totale|totaal|sum|summe|gesamt|somme|suma):?";

  /**
   * What one column holds.
   *
   * @param kinds how many cells there are of each kind; empty if the column was not looked at
   * @param longest the most bytes in a cell
   * @param plain whether all cells hold only digits, points, exponents and leading signs
   * @param manyDigits whether some cell may have more digits than a double
   */
  record Tally(
      Map<Kind, Long> kinds, int longest, boolean padded, boolean plain, boolean manyDigits) {
    long count(Kind kind) {
      return kinds.getOrDefault(kind, 0L);
    }

    boolean showsPoint() {
      return count(Kind.POINT) + count(Kind.COMMA_GROUPS) > 0 && count(Kind.TEXT) == 0;
    }

    boolean showsComma() {
      return count(Kind.COMMA) + count(Kind.POINT_GROUPS) > 0 && count(Kind.TEXT) == 0;
    }

    long typed() {
      long all = kinds.values().stream().mapToLong(Long::longValue).sum();
      return all - count(Kind.TEXT) - count(Kind.IDENTIFIER) - count(Kind.MISSING);
    }
  }

  private final CsvFile file;
  private final Database database;
  private final ReadOptions options;
  private final List<Tally> tallies = new ArrayList<>();
  private long rows;
  private long totalLabels;

  private CsvSurvey(CsvFile file, Database database, ReadOptions options) {
    this.file = file;
    this.database = database;
    this.options = options;
  }

  static CsvSurvey of(CsvFile file, Database database, ReadOptions options)
      throws IOException, SQLException {
    try {
      CsvSurvey survey = new CsvSurvey(file, database, options).run();
      if (file.isTidy() || survey.tallies.stream().noneMatch(Tally::padded)) {
        return survey;
      }
    } catch (SQLException e) {
      if (file.isTidy()) {
        throw e;
      }
    }
    file.tidy();
    return of(file, database, options);
  }

  private CsvSurvey run() throws SQLException {
    count(SAMPLE_ROWS, column -> true);
    if (rows == SAMPLE_ROWS) {
      // A column that is mostly text stays text, whatever follows.
      List<Tally> sample = List.copyOf(tallies);
      IntPredicate open = i -> sample.get(i).count(Kind.TEXT) <= sample.get(i).typed();
      count(Long.MAX_VALUE, open);
    }
    return this;
  }

  // All cells go through one expression, as DuckDB is slow to plan a large one for each column.
  private void count(long most, IntPredicate open) throws SQLException {
    String query =
        """
        SELECT i, CASE WHEN open THEN %s ELSE %d END, count(*), max(strlen(cell)),
          bool_or(prefix(cell, ' ') OR suffix(cell, ' ')),
          count_if(CASE WHEN i = 0 THEN %s END),
          bool_and(CASE WHEN open THEN %s END) IS NOT false,
          bool_or(CASE WHEN open AND strlen(cell) > %d THEN regexp_matches(cell, %s) END)
        FROM (SELECT unnest([%s]) AS cell, unnest([%s]) AS i, unnest([%s]) AS open FROM %s)
        GROUP BY 1, 2"""
            .formatted(
                Kind.sql("cell", options.dateFormat()),
                Kind.TEXT.ordinal(),
                Sql.matches("cell", TOTAL),
                Sql.matches("cell", PLAIN),
                Digits.OF_DOUBLE,
                Sql.text(MANY_DIGITS),
                file.each(i -> "c" + i),
                file.each(Integer::toString),
                file.each(i -> Boolean.toString(open.test(i))),
                file.rows(most));
    rows = 0;
    totalLabels = 0;
    tallies.clear();
    IntStream.range(0, file.width())
        .forEach(i -> tallies.add(new Tally(new EnumMap<>(Kind.class), 0, false, true, false)));
    database.list(query, this::add);
  }

  private Tally add(ResultSet group) throws SQLException {
    int column = group.getInt(1);
    Tally old = tallies.get(column);
    old.kinds.put(Kind.values()[group.getInt(2)], group.getLong(3));
    rows += column == 0 ? group.getLong(3) : 0;
    totalLabels += group.getLong(6);
    int longest = Math.max(old.longest, group.getInt(4));
    boolean padded = old.padded || group.getBoolean(5);
    boolean plain = old.plain && group.getBoolean(7);
    boolean manyDigits = old.manyDigits || group.getBoolean(8);
    return tallies.set(column, new Tally(old.kinds, longest, padded, plain, manyDigits));
  }

  CsvFile file() {
    return file;
  }

  List<Tally> tallies() {
    return tallies;
  }

  /** The first cell of a column that is of one of these kinds. */
  String example(int column, Collection<Kind> kinds) throws SQLException {
    List<Integer> codes = kinds.stream().map(Kind::ordinal).toList();
    String test = "list_contains(%s, %s)".formatted(codes, kindOf(column));
    return first(column, test).get(0);
  }

  /** Whether any cell of a column matches, in part. */
  boolean holds(int column, String pattern) throws SQLException {
    return !first(column, "regexp_matches(c%d, %s)".formatted(column, Sql.text(pattern))).isEmpty();
  }

  private String kindOf(int column) {
    return Kind.sql("c" + column, options.dateFormat());
  }

  private List<String> first(int column, String test) throws SQLException {
    return database.list(
        "SELECT c%d FROM %s WHERE %s LIMIT 1".formatted(column, file.rows(Long.MAX_VALUE), test),
        row -> Preview.visible(Preview.cut(row.getString(1), 60)));
  }

  /** Measures a column of numbers. */
  Digits digits(int column, char separator) throws SQLException {
    String query =
        """
        SELECT max(length(regexp_extract(n, '\\d*'))), max(length(regexp_extract(n, '\\.(\\d*)', 1))),
          bool_or(%s OR (%s AND length(trim(replace(n, '.', ''), '0')) > %d)), bool_or(NOT %s)
        FROM (SELECT ltrim(%s, '+-') AS n FROM %s WHERE NOT %s)"""
            .formatted(
                Sql.matches("n", "\\d{16,}(\\.\\d*)?") + " AND TRY_CAST(n AS DOUBLE) >= 2 ** 53",
                Sql.matches("n", "[\\d.]*"),
                Digits.OF_DOUBLE,
                Sql.matches("n", "[\\d.]*"),
                Spellings.plainNumber(Spellings.signed("c" + column), separator),
                file.rows(Long.MAX_VALUE),
                Spellings.isMissing("c" + column));
    return database
        .list(query, r -> new Digits(r.getInt(1), r.getInt(2), r.getBoolean(3), r.getBoolean(4)))
        .get(0);
  }

  /** Refuses a row of units or totals, which would pass for data and turn numbers into text. */
  void checkEnds(Set<Integer> declared) throws SQLException {
    List<Integer> spoilt =
        IntStream.range(0, tallies.size())
            .filter(i -> tallies.get(i).count(Kind.TEXT) == 1 && tallies.get(i).typed() > 1)
            .filter(i -> !declared.contains(i))
            .boxed()
            .toList();
    if (!spoilt.isEmpty() && isUnits(file.row(0), spoilt)) {
      throw new InputException(
          "The first row of %s (%s) looks like units or a second header. Remove it, skip it with --skip-rows and name the columns with --no-header and --schema, or keep it by declaring them as string in --schema."
              .formatted(file.path(), shown(file.row(0))));
    }
    if (totalLabels == 1 && rows > 2 && !declared.contains(0)) {
      List<String> last = file.row(rows - 1);
      if (last.get(0).matches(TOTAL)) {
        throw new InputException(
            "The last row of %s (%s) looks like totals. Leave it out with --limit %d, or keep it by declaring the first column as string in --schema."
                .formatted(file.path(), shown(last), rows - 1));
      }
    }
  }

  private static boolean isUnits(List<String> row, List<Integer> spoilt) {
    // Each spoilt column has one cell of text, which is this row's if that is not missing.
    List<String> words = spoilt.stream().map(row::get).filter(CsvSurvey::isFilled).toList();
    boolean nothingElse = row.stream().filter(CsvSurvey::isFilled).count() == words.size();
    return row.size() > 1
        && !words.isEmpty()
        && row.stream().noneMatch(CsvLayout::isFigure)
        && (words.size() > 1 || nothingElse || words.get(0).matches("[(\\[].*[)\\]]"));
  }

  private static boolean isFilled(String cell) {
    return !Spellings.MISSING.contains(cell);
  }

  private static String shown(List<String> row) {
    return Preview.visible(Preview.cut(String.join(", ", row), 80));
  }
}
