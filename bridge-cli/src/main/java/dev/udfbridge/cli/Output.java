package dev.udfbridge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.udfbridge.duckdb.DataFiles;
import dev.udfbridge.error.StorageException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where results go. */
final class Output {
  private static final int PREVIEW_ROWS = 40;

  @Option(
      names = "--output",
      paramLabel = "PATH",
      description =
          "A .csv, .tsv, .jsonl, .parquet or .arrow file; none computes everything and keeps"
              + " nothing. Default: a table on a terminal, CSV into a pipe.")
  @Nullable String path;

  boolean keepsNothing() {
    return "none".equals(path);
  }

  /** Fails now if the result could not be written afterwards. */
  void check() {
    if (path != null && !keepsNothing()) {
      DataFiles.checkWritable(Path.of(path));
    }
  }

  /** Closes {@code rows}, and runs {@code beforePrinting} before a table goes to the terminal. */
  void write(ArrowReader rows, String zone, Runnable beforePrinting) {
    try (rows) {
      // Not System.out, which hides a closed pipe and would let the job run on for nobody.
      FileOutputStream out = new FileOutputStream(FileDescriptor.out);
      if (path != null) {
        DataFiles.write(rows, Path.of(path), zone);
      } else if (Console.isTerminal(1)) {
        String table = DataFiles.preview(rows, PREVIEW_ROWS, Console.width(), zone);
        beforePrinting.run();
        out.write((table.stripTrailing() + "\n").getBytes(UTF_8));
      } else {
        DataFiles.writeCsv(rows, out, zone);
      }
    } catch (IOException e) {
      throw new StorageException("Cannot write the result: " + e.getMessage() + ".", e);
    }
  }
}
