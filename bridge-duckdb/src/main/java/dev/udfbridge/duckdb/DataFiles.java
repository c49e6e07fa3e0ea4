package dev.udfbridge.duckdb;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.InputException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.StorageException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.Buffer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalLong;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Reads and writes CSV, TSV, JSON Lines, Parquet and Arrow files as streams of Arrow batches.
 *
 * <p>A method that takes rows borrows the reader, and calls it on the caller's thread only.
 * Unchecked exceptions from the reader pass through as they are, and an interrupt ends the call
 * with a {@link CancelledException}. The JVM needs {@code
 * --add-opens=java.base/java.nio=ALL-UNNAMED}.
 */
public final class DataFiles {
  private DataFiles() {}

  /**
   * Opens a file, a folder or a glob, in the format that the extension names. The caller closes the
   * reader, which closes all else.
   *
   * @throws InputException if the input cannot be read, or can be read in two ways; the reader
   *     throws it too
   */
  public static ArrowReader read(String input, ReadOptions options, BufferAllocator allocator) {
    requireOpenBuffers();
    InputFiles files = InputFiles.find(input);
    Database database = null;
    try {
      List<Part> parts;
      if (files.format() == Format.ARROW) {
        parts = files.paths().stream().map(file -> ArrowInput.part(file, allocator)).toList();
      } else {
        database = Database.open();
        parts = parts(input, files, database, options, allocator);
      }
      parts.forEach(part -> checkStoredTypes(files.format(), part, options));
      return new PartsReader(parts, options, database, allocator);
    } catch (IOException | SQLException | RuntimeException e) {
      AutoCloseables.close(e, database);
      throw Failures.unreadable(input, e);
    }
  }

  /** The rows that {@link #read} would give, where the files state it: Parquet and Arrow. */
  public static OptionalLong countRows(String input, ReadOptions options) {
    requireOpenBuffers();
    InputFiles files = InputFiles.find(input);
    try {
      return countRows(files).stream().map(rows -> Math.min(rows, options.limit())).findFirst();
    } catch (IOException | SQLException | RuntimeException e) {
      throw Failures.unreadable(input, e);
    }
  }

  /**
   * Checks, before any work is done, that the extension is known and the folder takes the file.
   *
   * @throws SetupException if the extension is unknown
   * @throws StorageException if the file cannot be written
   */
  public static void checkWritable(Path output) {
    OutputFile.check(output);
  }

  /**
   * Writes all rows, in the format that the extension names. The file appears, or replaces an older
   * one, only once it is whole.
   *
   * @param timeZone the zone in which text formats show instants
   * @throws SetupException if the format cannot hold the columns, before any row is read
   * @throws StorageException if the file cannot be written
   */
  public static void write(ArrowReader rows, Path output, String timeZone) {
    requireOpenBuffers();
    OutputFile.write(new Rows(rows), output, Zones.parse(timeZone));
  }

  /**
   * Streams the text that a {@code .csv} file would get. Borrows {@code out}.
   *
   * @throws StorageException if the stream fails, with its exception as the cause
   */
  public static void writeCsv(ArrowReader rows, OutputStream out, String timeZone) {
    try {
      TextOutput.delimited(new Rows(rows), ',', Zones.parse(timeZone), out);
    } catch (IOException e) {
      throw Failures.unwritable("the output stream", e);
    }
  }

  /** Reads all rows, and gives a table of the first ones and their count, in lines that all end. */
  public static String preview(ArrowReader rows, int maxRows, int width, String timeZone) {
    try {
      return Preview.of(new Rows(rows), maxRows, width, Zones.parse(timeZone));
    } catch (IOException e) {
      throw Failures.unreadable("the rows", e);
    }
  }

  private static List<Part> parts(
      String input,
      InputFiles files,
      Database database,
      ReadOptions options,
      BufferAllocator allocator)
      throws IOException, SQLException {
    List<Query> queries =
        switch (files.format()) {
          case PARQUET -> ParquetInput.queries(files.paths(), database, options, allocator);
          case JSON -> JsonInput.queries(files.paths(), database, options);
          default -> CsvInput.queries(files.paths(), database, options);
        };
    // Parquet's schemas are read with the optimiser, which spares them whole row groups.
    database.stopOptimising();
    return Partitions.addTo(queries, input).stream()
        .map(q -> q.part(database, options.batchRows(), allocator))
        .toList();
  }

  private static OptionalLong countRows(InputFiles files) throws IOException, SQLException {
    if (files.format() == Format.PARQUET) {
      try (Database database = Database.open()) {
        return OptionalLong.of(ParquetInput.countRows(files.paths(), database));
      }
    }
    return files.format() == Format.ARROW
        ? ArrowInput.countRows(files.paths())
        : OptionalLong.empty();
  }

  private static void checkStoredTypes(Format format, Part part, ReadOptions options) {
    if (format != Format.ARROW && format != Format.PARQUET) {
      return;
    }
    for (var member : options.schema()) {
      Field field =
          part.fields().get(ColumnNames.require(ColumnNames.of(part.fields()), member.name()));
      if (!ArrowFields.typeOf(field).equals(member.type())) {
        throw new SetupException(
            "%s stores column %s as %s, not as %s. Leave out --schema, which is for CSV and JSON."
                .formatted(part.file(), member.name(), ArrowFields.typeOf(field), member.type()));
      }
    }
  }

  // Without this, Arrow fails deep inside its first read.
  private static void requireOpenBuffers() {
    if (!Buffer.class.getModule().isOpen("java.nio", BufferAllocator.class.getModule())) {
      throw new SetupException(
          "Arrow needs access to direct buffers to read and write files. Start Java with --add-opens=java.base/java.nio=ALL-UNNAMED.");
    }
  }
}
