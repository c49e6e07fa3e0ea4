package dev.udfbridge.duckdb;

import dev.udfbridge.duckdb.ReadOptions.Quotes;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds where a CSV file's records and cells end, whatever its line ends. It interprets no cell:
 * that is left to DuckDB, for which this tidies a file.
 */
final class CsvRecords implements Closeable {
  private final BufferedReader in;
  private final char delimiter;
  private final @Nullable Quotes quotes;

  /** The caller closes the records. */
  CsvRecords(Path file, ReadOptions options, char delimiter) throws IOException {
    this.in = TextInput.open(file, options);
    this.delimiter = delimiter;
    this.quotes = options.quotes();
  }

  /** The next record's cells, quoted in the usual way but not padded; null after the last. */
  @Nullable List<String> next() throws IOException {
    int c = in.read();
    if (c < 0) {
      return null;
    }
    List<String> cells = new ArrayList<>();
    StringBuilder cell = new StringBuilder();
    for (boolean quoted = false; c >= 0 && (quoted || (c != '\n' && c != '\r')); c = in.read()) {
      if (c == delimiter && !quoted) {
        cells.add(finish(cell));
      } else if (c == '\\' && quoted && quotes == Quotes.BACKSLASH) {
        appendEscaped(in.read(), cell);
      } else if (c != ' ' || !cell.isEmpty()) {
        // A quote in the middle of a cell, as in 5" disk, opens nothing.
        quoted ^= c == '"' && quotes != Quotes.NONE && (cell.isEmpty() || cell.charAt(0) == '"');
        cell.append((char) c);
      }
      if (cell.length() > TextInput.MAX_RECORD_BYTES) {
        throw new IOException("a quote is never closed, or a cell is longer than 32 MiB");
      }
    }
    cells.add(finish(cell));
    if (c == '\r') {
      TextInput.skip(in, '\n');
    }
    return cells;
  }

  private static void appendEscaped(int c, StringBuilder cell) {
    cell.append(c == '"' ? "\"\"" : c < 0 || c == '\\' ? "\\" : "\\" + (char) c);
  }

  private String finish(StringBuilder cell) {
    int end = cell.length();
    while (end > 0 && cell.charAt(end - 1) == ' ') {
      end--;
    }
    String text = cell.substring(0, end);
    cell.setLength(0);
    boolean plain = quotes == Quotes.NONE && text.contains("\"");
    return plain ? '"' + text.replace("\"", "\"\"") + '"' : text;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
