package dev.udfbridge.duckdb;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Reads and writes CSV, TSV, JSON Lines, Parquet and Arrow files as streams of Arrow batches. */
public final class DataFiles {
  private DataFiles() {}

  public static ArrowReader read(String input, ReadOptions options, BufferAllocator allocator) {
    InputFiles files = InputFiles.find(input);
    Database database = null;
    try {
      List<Part> parts = new ArrayList<>();
      if (files.format() == Format.ARROW) {
        for (Path file : files.paths()) {
          parts.add(ArrowInput.part(file, allocator));
        }
      } else {
        database = Database.open();
        String function =
            files.format() == Format.PARQUET
                ? "read_parquet"
                : files.format() == Format.JSON ? "read_json" : "read_csv";
        for (Path file : files.paths()) {
          parts.add(ParquetInput.part(function, file, database, options, allocator));
        }
      }
      return new PartsReader(parts, options, database, allocator);
    } catch (IOException | SQLException | RuntimeException e) {
      AutoCloseables.close(e, database);
      throw Failures.unreadable(input, e);
    }
  }

  public static OptionalLong countRows(String input, ReadOptions options) {
    return OptionalLong.empty();
  }

  public static void checkWritable(Path output) {
    OutputFile.check(output);
  }

  public static void write(ArrowReader rows, Path output, String timeZone) {
    OutputFile.write(new Rows(rows), output, Zones.parse(timeZone));
  }

  public static void writeCsv(ArrowReader rows, OutputStream out, String timeZone) {
    try {
      TextOutput.delimited(new Rows(rows), ',', Zones.parse(timeZone), out);
    } catch (IOException e) {
      throw Failures.unwritable("the output stream", e);
    }
  }

  public static String preview(ArrowReader rows, int maxRows, int width, String timeZone) {
    try {
      return Preview.of(new Rows(rows), maxRows, width, Zones.parse(timeZone));
    } catch (IOException e) {
      throw Failures.unreadable("the rows", e);
    }
  }
}
