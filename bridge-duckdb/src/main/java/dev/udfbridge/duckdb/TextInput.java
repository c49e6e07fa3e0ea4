package dev.udfbridge.duckdb;

import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.types.DataType;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.apache.arrow.util.AutoCloseables;

/** What reading CSV and JSON have in common. */
final class TextInput {
  static final int MAX_RECORD_BYTES = 32 << 20;

  private TextInput() {}

  /** The file's text, past a byte-order mark. The caller closes the reader. */
  static BufferedReader open(Path file, ReadOptions options) throws IOException {
    InputStream bytes = bytes(file);
    try {
      // A decoder of its own reports bad bytes, where a charset would replace them.
      BufferedReader text =
          new BufferedReader(new InputStreamReader(bytes, options.encoding().newDecoder()));
      text.mark(1);
      if (text.read() != '\ufeff') {
        text.reset();
      }
      return text;
    } catch (IOException e) {
      AutoCloseables.close(e, bytes);
      throw e;
    }
  }

  /** The file's bytes, unzipped. The caller closes the stream. */
  static InputStream bytes(Path file) throws IOException {
    InputStream bytes = Files.newInputStream(file);
    try {
      return Format.isGzipped(file) ? new GZIPInputStream(bytes, 1 << 16) : bytes;
    } catch (IOException e) {
      AutoCloseables.close(e, bytes);
      throw e;
    }
  }

  /** DuckDB's options for reading exactly this file: it knows .gz only in lower case. */
  static String source(Path file) {
    return "%s, hive_partitioning = false, compression = '%s'"
        .formatted(Sql.file(file), Format.isGzipped(file) ? "gzip" : "uncompressed");
  }

  /** The types that {@code --schema} gives, by the position of their columns. */
  static Map<Integer, DataType> declared(List<String> names, ReadOptions options) {
    Map<Integer, DataType> types = new HashMap<>();
    for (DataType.Member member : options.schema()) {
      types.put(ColumnNames.require(names, member.name()), member.type());
    }
    return types;
  }

  static void checkInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancelledException("Interrupted while reading the input.");
    }
  }
}
