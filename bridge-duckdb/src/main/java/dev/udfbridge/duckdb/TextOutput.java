package dev.udfbridge.duckdb;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes CSV, TSV and JSON Lines in UTF-8, without DuckDB. Each method borrows its stream. */
final class TextOutput {
  private static final int FLUSH_CHARS = 1 << 16;

  private TextOutput() {}

  static void delimited(Rows rows, char delimiter, ZoneId zone, OutputStream out)
      throws IOException {
    StringBuilder text = new StringBuilder();
    List<String> names = rows.names();
    for (int i = 0; i < names.size(); i++) {
      appendCell(text, i, names.get(i), delimiter);
    }
    text.append('\n');
    // The header waits for the first batch, so a job that fails at once prints nothing.
    Cells cells = new Cells(rows.reader(), zone);
    while (rows.next()) {
      List<Cells.Column> columns = cells.of(rows.batch().getFieldVectors());
      for (int row = 0, count = rows.batch().getRowCount(); row < count; row++) {
        for (int i = 0; i < columns.size(); i++) {
          appendCell(text, i, columns.get(i).text(row), delimiter);
        }
        if (text.append('\n').length() >= FLUSH_CHARS) {
          flush(text, out);
        }
      }
      flush(text, out);
    }
    flush(text, out);
  }

  static void jsonLines(Rows rows, ZoneId zone, OutputStream out) throws IOException {
    Optional<String> repeated =
        Fields.repeatedName(rows.batch().getSchema().getFields(), name -> name);
    if (repeated.isPresent()) {
      throw new SetupException(
          "JSON cannot hold two columns named %s. Rename one, or write .csv or .arrow."
              .formatted(repeated.get()));
    }
    List<String> names = rows.names();
    Cells cells = new Cells(rows.reader(), zone);
    JsonFactory factory =
        JsonFactory.builder().enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8).build();
    try (JsonGenerator json = factory.createGenerator(out)) {
      json.disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET).setRootValueSeparator(null);
      while (rows.next()) {
        List<Cells.Column> columns = cells.of(rows.batch().getFieldVectors());
        for (int row = 0, count = rows.batch().getRowCount(); row < count; row++) {
          Cells.object(names, columns, row, json);
          json.writeRaw('\n');
        }
      }
    }
  }

  private static void appendCell(
      StringBuilder text, int column, @Nullable String cell, char delimiter) {
    if (column > 0) {
      text.append(delimiter);
    }
    if (cell != null && needsQuotes(cell, delimiter)) {
      text.append('"').append(cell.replace("\"", "\"\"")).append('"');
    } else if (cell != null) {
      text.append(cell);
    }
  }

  private static boolean needsQuotes(String cell, char delimiter) {
    for (int i = 0; i < cell.length(); i++) {
      char c = cell.charAt(i);
      // Semicolons and bars too, so that no reader takes one for the delimiter.
      if (c == delimiter || c == '"' || c == ';' || c == '|' || c < ' ') {
        return true;
      }
    }
    return cell.isEmpty() || cell.startsWith(" ") || cell.endsWith(" ");
  }

  private static void flush(StringBuilder text, OutputStream out) throws IOException {
    out.write(text.toString().getBytes(StandardCharsets.UTF_8));
    out.flush();
    text.setLength(0);
  }
}
