package dev.udfbridge.duckdb;

import dev.udfbridge.duckdb.Cells.Style;
import java.util.List;

/**
 * Spells the lines of one CSV or TSV file.
 *
 * <p>A row of NULLs must differ from the empty rows that spreadsheets save, yet be empty cells to
 * any other reader. So its first cell is {@code ""}, and {@link CsvCopy} reads that back:
 *
 * <ul>
 *   <li>With several columns, a row that really is an empty string and NULLs follows an empty line.
 *   <li>With one column of text, NULL is an empty line; as the last row, it is {@code ""} with no
 *       line end.
 * </ul>
 */
final class CsvOutput {
  private final char delimiter;

  /** For each byte, whether a cell that holds it needs quotes. */
  private final boolean[] quoted = new boolean[256];

  /** Whether the latest row is a NULL in the only column, and is not written yet. */
  private boolean owesNull;

  CsvOutput(char delimiter) {
    this.delimiter = delimiter;
    for (int b = 0; b < quoted.length; b++) {
      // Semicolons and bars too, so that no reader takes one for the delimiter.
      quoted[b] = b == delimiter || b == '"' || b == ';' || b == '|' || b < ' ';
    }
  }

  void header(List<String> names, Text out) {
    for (int i = 0; i < names.size(); i++) {
      int start = (i == 0 ? out : out.add(delimiter)).size();
      quoteIfNeeded(start, out.add(names.get(i)));
    }
    out.add('\n');
  }

  /** Takes each row once, in order. */
  Cells.Spelling lines(List<Cells.Column> batch) {
    Cells.Column[] columns = batch.toArray(Cells.Column[]::new);
    return (row, out) -> {
      if (owesNull) {
        owesNull = false;
        out.add('\n');
      }
      int start = out.size();
      cells(columns, row, out);
      if (out.size() - start <= columns.length + 1 && columns.length > 0) {
        endShortLine(columns, row, start, out);
      } else {
        out.add('\n');
      }
    };
  }

  void end(Text out) {
    if (owesNull) {
      out.add("\"\"");
    }
  }

  private void cells(Cells.Column[] columns, int row, Text out) {
    for (int i = 0; i < columns.length; i++) {
      Cells.Column column = columns[i];
      int start = (i == 0 ? out : out.add(delimiter)).size();
      if (!column.isNull(row)) {
        column.spelling().write(row, out);
        if (column.style() == Style.ANY || column.style() == Style.JSON) {
          quoteIfNeeded(start, out);
        }
      }
    }
  }

  private void endShortLine(Cells.Column[] columns, int row, int start, Text out) {
    int spare = out.size() - start - (columns.length - 1);
    if (spare == 0 && columns.length == 1 && columns[0].style() == Style.ANY) {
      owesNull = true;
      return;
    } else if (spare == 0 || (spare == 2 && columns.length > 1 && out.at(start) == '"')) {
      out.truncate(start);
      cells(columns, row, out.add(spare == 0 ? "\"\"" : "\n"));
    }
    out.add('\n');
  }

  private void quoteIfNeeded(int start, Text out) {
    int end = out.size();
    if (start == end
        || out.at(start) == ' '
        || out.at(end - 1) == ' '
        || out.holds(quoted, start)) {
      out.quoteForCsv(start);
    }
  }
}
