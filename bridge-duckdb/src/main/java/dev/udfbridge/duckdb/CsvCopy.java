package dev.udfbridge.duckdb;

import dev.udfbridge.error.InputException;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Copies a CSV file as DuckDB's strict mode wants it: in UTF-8, with one kind of line end and no
 * padding around cells. Titles and empty rows become empty lines, so that DuckDB's messages give
 * the right line. A row of bare delimiters in the copy is a row of NULLs; see {@link CsvOutput}.
 */
final class CsvCopy {
  private static final String EMPTY_STRING = "\"\"";

  private final Path file;
  private final char delimiter;
  private final int width;
  private final Writer out;
  private final StringBuilder text = new StringBuilder();

  /** The empty lines since the last row. Those at the end of the file are never written. */
  private long emptyLines;

  private CsvCopy(Path file, CsvLayout layout, Writer out) {
    this.file = file;
    this.delimiter = layout.delimiter();
    this.width = layout.first().size();
    this.out = out;
  }

  static void write(Path file, CsvLayout layout, ReadOptions options, Path target)
      throws IOException {
    try (CsvRecords in = new CsvRecords(file, options, layout.delimiter());
        Writer out = Files.newBufferedWriter(target)) {
      CsvCopy copy = new CsvCopy(file, layout, out);
      long left = options.rowsToJudge() - (options.header() ? 0 : 1);
      List<String> cells;
      for (long line = 1; left >= 0 && (cells = in.next()) != null; line++) {
        TextInput.checkInterrupt();
        if (line <= layout.above().size() || isEmpty(cells)) {
          copy.emptyLines++;
        } else {
          copy.checkWidth(cells, line);
          copy.add(cells, in.endedLine());
          left--;
        }
      }
    }
  }

  private static boolean isEmpty(List<String> cells) {
    for (String cell : cells) {
      if (!cell.trim().isEmpty()) {
        return false;
      }
    }
    return true;
  }

  private void add(List<String> cells, boolean endedLine) throws IOException {
    boolean allNull =
        cells.get(0).equals(EMPTY_STRING)
            && cells.stream().skip(1).allMatch(String::isEmpty)
            && (width == 1 ? !endedLine : emptyLines == 0);
    for (; emptyLines > 0; emptyLines--) {
      out.write('\n');
    }
    text.setLength(0);
    text.append(allNull ? "" : cells.get(0));
    for (int i = 1; i < width; i++) {
      text.append(delimiter).append(cells.get(i));
    }
    out.append(text.append('\n'));
  }

  private void checkWidth(List<String> cells, long line) {
    if (cells.size() < width || !isEmpty(cells.subList(width, cells.size()))) {
      String shown = Preview.cut(String.join(String.valueOf(delimiter), cells), 80);
      throw new InputException(
          "Line %d of %s has %d cells, but the table has %d columns: %s. Mend that line or its quotes, set --quotes, --delimiter or --skip-rows, or stop above it with --limit."
              .formatted(line, file, cells.size(), width, Preview.visible(shown)));
    }
  }
}
