package dev.udfbridge.duckdb;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One CSV file as a table of text in DuckDB, with the columns {@code c0}, {@code c1} and so on.
 *
 * <p>DuckDB reads it in strict mode only: its lenient mode drops surplus cells and stray characters
 * unseen. A file that strict mode would refuse for its looks alone is read from a tidy copy.
 */
final class CsvFile {
  private static final Logger LOG = LoggerFactory.getLogger(CsvFile.class);

  private final Path file;
  private final ReadOptions options;
  private final Database database;
  private final CsvLayout layout;
  private @Nullable Path copy;

  CsvFile(Path file, ReadOptions options, Database database) throws IOException {
    this.file = file;
    this.options = options;
    this.database = database;
    this.layout = CsvLayout.of(file, options);
    boolean requoted = options.quotes() != null && options.quotes() != ReadOptions.Quotes.DOUBLE;
    if (requoted
        || !layout.above().isEmpty()
        || !options.encoding().equals(StandardCharsets.UTF_8)) {
      tidy();
    }
    if (!layout.above().stream().allMatch(CsvLayout::isBlank)) {
      LOG.info("The header of {} is on line {}.", file, layout.above().size() + 1);
    }
  }

  Path path() {
    return file;
  }

  char delimiter() {
    return layout.delimiter();
  }

  int width() {
    return layout.first().size();
  }

  /** The header's cells. Where there is none, they are empty or come from the schema. */
  List<String> names() {
    if (!options.header()) {
      var schema = options.schema();
      return IntStream.range(0, width())
          .mapToObj(i -> i < schema.size() ? schema.get(i).name() : "")
          .toList();
    }
    return layout.first().stream()
        .map(cell -> cell.replaceFirst("(?s)^\"(.*)\"$", "$1").replace("\"\"", "\""))
        .toList();
  }

  /** A subquery for the first rows, without the empty ones. */
  String rows(long most) {
    String table =
        ("read_csv(%s, auto_detect = false, strict_mode = true, delim = %s, quote = '\"',"
                + " escape = '\"', allow_quoted_nulls = false, skip = %d, header = %b,"
                + " max_line_size = %d, buffer_size = %<d, columns = {%s})")
            .formatted(
                TextInput.source(copy == null ? file : copy),
                Sql.text(String.valueOf(delimiter())),
                layout.above().size(),
                options.header(),
                TextInput.MAX_RECORD_BYTES,
                each(i -> "c" + i + ": 'VARCHAR'"));
    List<String> tests = new ArrayList<>();
    if (copy == null) {
      tests.add(isFilled());
    }
    if (width() > 1 && delimiter() == '\t' && options.quotes() == null) {
      tests.add(swallowsNoRow());
    }
    String filter = tests.isEmpty() ? "" : " WHERE " + String.join(" AND ", tests);
    long limit = Math.min(most, options.rowsToJudge());
    return "(FROM %s%s%s)".formatted(table, filter, Sql.limit(limit));
  }

  /** Fails on a row whose meaning depends on the lines around it, which only a copy settles. */
  private String isFilled() {
    String unsure = width() == 1 ? "true" : "c0 = ''";
    return "CASE WHEN c0 <> '' OR coalesce(%s) IS NOT NULL THEN true WHEN %s THEN error(%s) END"
        .formatted(
            each(i -> i == 0 ? "NULL" : "c" + i),
            unsure,
            Sql.text(Failures.OWN + "it changed while it was read. Try again once it is whole."));
  }

  /**
   * Many TSV files have quotes as plain text. Two stray ones in a column would merge the rows
   * between them into one cell, which then has a row's worth of tabs for each line end.
   */
  private String swallowsNoRow() {
    String problem =
        "%sa quoted cell seems to hold whole rows. Add --quotes none if its quotes are plain text, else --quotes double."
            .formatted(Failures.OWN);
    return "CASE WHEN list_bool_or([%s]) THEN error(%s) ELSE true END"
        .formatted(each(i -> holdsRows("c" + i)), Sql.text(problem));
  }

  private String holdsRows(String cell) {
    String tabs = "(len(string_split(" + cell + ", chr(9))) - 1)";
    String lineEnds = "(len(string_split(" + cell + ", chr(10))) - 1)";
    return "contains(" + cell + ", chr(10)) AND " + tabs + " = " + (width() - 1) + " * " + lineEnds;
  }

  /** The cells of one row, counted from 0, with NULL as empty text. */
  List<String> row(long number) throws SQLException {
    return database
        .list("FROM %s LIMIT 1 OFFSET %d".formatted(rows(Long.MAX_VALUE), number), this::cells)
        .get(0);
  }

  private List<String> cells(ResultSet row) throws SQLException {
    List<String> cells = new ArrayList<>();
    for (int i = 1; i <= width(); i++) {
      String cell = row.getString(i);
      cells.add(cell == null ? "" : cell);
    }
    return cells;
  }

  String each(IntFunction<String> ofColumn) {
    return IntStream.range(0, width()).mapToObj(ofColumn).collect(Collectors.joining(", "));
  }

  boolean isTidy() {
    return copy != null;
  }

  /** From now on reads a {@link CsvCopy}. */
  void tidy() throws IOException {
    copy = Files.createTempFile(database.scratch(), null, ".csv");
    CsvCopy.write(file, layout, options, copy);
  }
}
