package dev.udfbridge.duckdb;

import dev.udfbridge.duckdb.ReadOptions.Quotes;
import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds where a CSV file's records and cells end, whatever its line ends. It interprets no cell:
 * that is left to DuckDB, for which this tidies a file.
 */
final class CsvRecords implements Closeable {
  private final Reader in;
  private final char delimiter;
  private final @Nullable Quotes quotes;
  private final char[] buffer = new char[1 << 13];
  private final StringBuilder cell = new StringBuilder();
  private int position;
  private int end;
  private boolean endedLine;

  /** The caller closes the records. */
  CsvRecords(Path file, ReadOptions options, char delimiter) throws IOException {
    this.in = TextInput.open(file, options);
    this.delimiter = delimiter;
    this.quotes = options.quotes();
  }

  /** The next record's cells, quoted in the usual way but not padded; null after the last. */
  @Nullable List<String> next() throws IOException {
    int c = read();
    if (c < 0) {
      return null;
    }
    List<String> cells = new ArrayList<>();
    for (boolean quoted = false; c >= 0 && (quoted || (c != '\n' && c != '\r')); c = read()) {
      if (c == delimiter && !quoted) {
        cells.add(finish());
      } else if (c == '\\' && quoted && quotes == Quotes.BACKSLASH) {
        appendEscaped(read(), cell);
      } else if (c != ' ' || !cell.isEmpty()) {
        // A quote in the middle of a cell, as in 5" disk, opens nothing.
        quoted ^= c == '"' && quotes != Quotes.NONE && (cell.isEmpty() || cell.charAt(0) == '"');
        appendRun();
      }
      if (cell.length() > TextInput.MAX_RECORD_BYTES) {
        throw new IOException("a quote is never closed, or a cell is longer than 32 MiB");
      }
    }
    cells.add(finish());
    endedLine = c >= 0;
    if (c == '\r' && hasMore() && buffer[position] == '\n') {
      position++;
    }
    return cells;
  }

  /** Whether a line end followed the latest record. */
  boolean endedLine() {
    return endedLine;
  }

  private int read() throws IOException {
    return hasMore() ? buffer[position++] : -1;
  }

  private boolean hasMore() throws IOException {
    if (position == end) {
      position = 0;
      end = Math.max(0, in.read(buffer));
    }
    return position < end;
  }

  /** Appends the character just read, and those after it that have no meaning of their own. */
  private void appendRun() {
    int start = position - 1;
    while (position < end && isOrdinary(buffer[position])) {
      position++;
    }
    cell.append(buffer, start, position - start);
  }

  private boolean isOrdinary(char c) {
    return c != delimiter && c > '\r' && c != '"' && c != '\\';
  }

  private static void appendEscaped(int c, StringBuilder cell) {
    cell.append(c == '"' ? "\"\"" : c < 0 || c == '\\' ? "\\" : "\\" + (char) c);
  }

  private String finish() {
    int length = cell.length();
    while (length > 0 && cell.charAt(length - 1) == ' ') {
      length--;
    }
    String text = cell.substring(0, length);
    cell.setLength(0);
    boolean plain = quotes == Quotes.NONE && text.contains("\"");
    return plain ? '"' + text.replace("\"", "\"\"") + '"' : text;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
