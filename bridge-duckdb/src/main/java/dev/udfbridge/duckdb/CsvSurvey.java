package dev.udfbridge.duckdb;

import dev.udfbridge.duckdb.Tally.Mark;
import dev.udfbridge.error.InputException;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What every row of one CSV file holds: types are settled by all rows, never by a sample. */
final class CsvSurvey {
  private static final int SAMPLE_ROWS = 4096;

  /** A wide file's sample has fewer rows, down to an eighth. */
  private static final int SAMPLE_CELLS = 40_000;

  private final CsvFile file;
  private final Database database;
  private final ReadOptions options;
  private final List<Tally> tallies;

  private CsvSurvey(CsvFile file, Database database, ReadOptions options) {
    this.file = file;
    this.database = database;
    this.options = options;
    this.tallies = Stream.generate(Tally::new).limit(file.width()).toList();
  }

  /** Borrows {@code scanner} for this call, and {@code database} for later questions. */
  static CsvSurvey of(CsvFile file, Database database, Database scanner, ReadOptions options)
      throws IOException, SQLException {
    try {
      CsvSurvey survey = new CsvSurvey(file, database, options).run(scanner);
      if (!survey.needsCopy()) {
        return survey;
      }
    } catch (SQLException e) {
      if (file.isTidy()) {
        throw e;
      }
    }
    file.tidy();
    return of(file, database, scanner, options);
  }

  private boolean needsCopy() {
    return !file.isTidy() && tallies.stream().anyMatch(tally -> tally.has(Mark.PADDED));
  }

  private CsvSurvey run(Database scanner) throws SQLException {
    int sample = Math.max(SAMPLE_ROWS / 8, Math.min(SAMPLE_ROWS, SAMPLE_CELLS / file.width()));
    long cells = count(cellsOf(file.rows(sample)), scanner);
    tallies.forEach(Tally::endSample);
    if (cells == (long) sample * file.width() && !needsCopy()) {
      String rows =
          "(FROM (SELECT %s FROM %s) WHERE coalesce(%s) IS NOT NULL)"
              .formatted(
                  file.each(i -> "CASE WHEN %s THEN c%d END AS c%<d".formatted(isNews(i), i)),
                  file.rows(Long.MAX_VALUE),
                  file.each(i -> "c" + i));
      count("(FROM %s WHERE cell IS NOT NULL)".formatted(cellsOf(rows)), scanner);
    }
    return this;
  }

  /** SQL for whether a cell may show something that the sample did not. */
  private String isNews(int column) {
    Tally tally = tallies.get(column);
    String cell = "c" + column;
    if (tally.count(Kind.TEXT) > tally.typed() || tally.has(Kind.IDENTIFIER)) {
      // A column that is mostly text stays text, whatever follows.
      return (file.isTidy() ? "false" : Tally.isPadded(cell))
          + (column == 0 ? " OR " + Spellings.isTotal(cell) : "");
    }
    // The user's date format may match anything.
    return Usual.pattern(tally)
        .filter(pattern -> options.dateFormat() == null)
        .map(pattern -> "NOT " + Sql.matches(cell, pattern))
        .orElse("true");
  }

  // All cells go through one expression, as DuckDB is slow to plan a large one for each column.
  private String cellsOf(String rows) {
    return "(SELECT unnest([%s]) AS cell, unnest([%s]) AS i FROM %s)"
        .formatted(file.each(i -> "c" + i), file.each(Integer::toString), rows);
  }

  /** Adds cells to the tallies, and gives their number. */
  private long count(String cells, Database scanner) throws SQLException {
    String query =
        "SELECT i, kind, count(*), min(cell), %s FROM (SELECT i, cell, %s AS kind FROM %s) GROUP BY 1, 2"
            .formatted(
                Arrays.stream(Mark.values())
                    .map(mark -> "bool_or(" + mark.sql + ")")
                    .collect(Collectors.joining(", ")),
                Kind.sql("cell", options.dateFormat()),
                cells);
    return scanner.list(query, this::add).stream().mapToLong(Long::longValue).sum();
  }

  private long add(ResultSet group) throws SQLException {
    Set<Mark> marks = EnumSet.noneOf(Mark.class);
    for (Mark mark : Mark.values()) {
      if (group.getBoolean(5 + mark.ordinal())) {
        marks.add(mark);
      }
    }
    Tally tally = tallies.get(group.getInt(1));
    Kind kind = Kind.values()[group.getInt(2)];
    tally.add(kind, group.getLong(3), marks);
    if (kind.isDate()) {
      tally.addDate(group.getString(4), group.getLong(3));
    }
    return group.getLong(3);
  }

  Database database() {
    return database;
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
    String query =
        "SELECT c%d FROM %s WHERE list_contains(%s, %s) LIMIT 1"
            .formatted(
                column,
                file.rows(Long.MAX_VALUE),
                codes,
                Kind.sql("c" + column, options.dateFormat()));
    return database.list(query, row -> Preview.visible(Preview.cut(row.getString(1), 60))).get(0);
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
    if (tallies.get(0).has(Mark.TOTAL) && !declared.contains(0)) {
      checkTotals();
    }
  }

  private void checkTotals() throws SQLException {
    String query =
        "SELECT CASE WHEN count_if(%s) = 1 THEN count(*) END FROM %s"
            .formatted(Spellings.isTotal("c0"), file.rows(Long.MAX_VALUE));
    long rows = database.list(query, row -> row.getLong(1)).get(0);
    List<String> last = rows > 2 ? file.row(rows - 1) : List.of("");
    if (last.get(0).matches(Spellings.TOTAL)) {
      throw new InputException(
          "The last row of %s (%s) looks like totals. Leave it out with --limit %d, or keep it by declaring the first column as string in --schema."
              .formatted(file.path(), shown(last), rows - 1));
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
