package dev.udfbridge.duckdb;

import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.io.OutputStream;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.arrow.vector.FieldVector;

/** Writes CSV, TSV and JSON Lines in UTF-8, without DuckDB. Each method borrows its stream. */
final class TextOutput {
  private static final int FLUSH_BYTES = 1 << 16;

  private TextOutput() {}

  static void delimited(Rows rows, char delimiter, ZoneId zone, OutputStream out)
      throws IOException {
    CsvOutput csv = new CsvOutput(delimiter);
    Cells cells = new Cells(rows.reader(), zone);
    Text text = new Text();
    // The header waits for the first batch, so a job that fails at once prints nothing.
    csv.header(rows.names(), text);
    write(rows, vectors -> csv.lines(cells.of(vectors)), text, out);
    csv.end(text);
    flush(text, out);
  }

  static void checkForJson(Rows rows) {
    Optional<String> repeated =
        Fields.repeatedName(rows.batch().getSchema().getFields(), name -> name);
    if (repeated.isPresent()) {
      throw new SetupException(
          "JSON cannot hold two columns named %s. Rename one, or write .csv or .arrow."
              .formatted(repeated.get()));
    }
  }

  static void jsonLines(Rows rows, ZoneId zone, OutputStream out) throws IOException {
    Cells cells = new Cells(rows.reader(), zone);
    write(rows, vectors -> asLines(cells.objects(vectors)), new Text(), out);
  }

  private static Cells.Spelling asLines(Cells.Spelling objects) {
    return (row, text) -> {
      objects.write(row, text);
      text.add('\n');
    };
  }

  private static void write(
      Rows rows, Function<List<FieldVector>, Cells.Spelling> lines, Text text, OutputStream out)
      throws IOException {
    while (rows.next()) {
      Cells.Spelling line = lines.apply(rows.batch().getFieldVectors());
      for (int row = 0, count = rows.batch().getRowCount(); row < count; row++) {
        line.write(row, text);
        if (text.size() >= FLUSH_BYTES) {
          flush(text, out);
        }
      }
      flush(text, out);
    }
  }

  private static void flush(Text text, OutputStream out) throws IOException {
    text.writeTo(out);
    out.flush();
    text.truncate(0);
  }
}
