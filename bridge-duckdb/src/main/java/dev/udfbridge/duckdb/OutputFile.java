package dev.udfbridge.duckdb;

import dev.udfbridge.core.process.Janitor;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.StorageException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.time.ZoneId;
import java.util.Objects;
import java.util.UUID;
import java.util.zip.GZIPOutputStream;

/** Replaces an output file whole or not at all. */
final class OutputFile {
  /** Writes the content of a file that exists and is empty. */
  interface Filler {
    void fill(Path draft) throws IOException;
  }

  private OutputFile() {}

  static void check(Path output) {
    formatOf(output);
    Path folder = Objects.requireNonNull(output.toAbsolutePath().getParent());
    if (!Files.isDirectory(folder)) {
      throw refusal(output, "the folder " + folder + " does not exist. Create it");
    } else if (Files.exists(output) && !Files.isRegularFile(output)) {
      throw refusal(output, "it is a folder, a pipe or a device. Remove it");
    } else if (!Files.isWritable(folder) || (Files.exists(output) && !Files.isWritable(output))) {
      throw refusal(output, "permission denied. Allow writing there");
    }
  }

  static void write(Rows rows, Path output, ZoneId zone) {
    replace(output, draft -> fill(draft, rows, output, zone));
  }

  static void replace(Path output, Filler filler) {
    check(output);
    try {
      // A symbolic link is written through, as a shell's redirection would.
      Path target = Files.exists(output) ? output.toRealPath() : output.toAbsolutePath();
      Path draft = target.resolveSibling(".udf-bridge-" + UUID.randomUUID() + ".tmp");
      try (Janitor janitor = Janitor.watch(draft)) {
        Files.createFile(draft);
        copyPermissions(target, draft);
        filler.fill(draft);
        try (FileChannel written = FileChannel.open(draft, StandardOpenOption.WRITE)) {
          // Else a power cut could leave the new name on an empty file, with the older one gone.
          written.force(false);
        }
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
      }
    } catch (IOException e) {
      throw Failures.unwritable(output, e);
    }
  }

  private static void fill(Path draft, Rows rows, Path output, ZoneId zone) throws IOException {
    Format format = formatOf(output);
    if (format == Format.PARQUET) {
      ParquetOutput.write(rows, draft);
    } else if (format == Format.ARROW) {
      try (FileChannel out = FileChannel.open(draft, StandardOpenOption.WRITE)) {
        ArrowOutput.write(rows, out);
      }
    } else {
      if (format == Format.JSON) {
        TextOutput.checkForJson(rows);
      }
      Handover.run(
          rows,
          Fields.messageSchema(rows.reader()),
          (batches, allocator) -> fillWithText(draft, new Rows(batches), output, zone));
    }
  }

  private static void fillWithText(Path draft, Rows rows, Path output, ZoneId zone)
      throws IOException {
    Format format = formatOf(output);
    try (OutputStream file = Files.newOutputStream(draft);
        OutputStream out = Format.isGzipped(output) ? new GZIPOutputStream(file, 1 << 16) : file) {
      if (format == Format.JSON) {
        TextOutput.jsonLines(rows, zone, out);
      } else {
        TextOutput.delimited(rows, format == Format.TSV ? '\t' : ',', zone, out);
      }
    }
  }

  // A file that was private stays private when it is replaced.
  private static void copyPermissions(Path older, Path draft) throws IOException {
    PosixFileAttributeView view = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
    if (view != null && Files.exists(older)) {
      view.setPermissions(Files.getPosixFilePermissions(older));
    }
  }

  private static Format formatOf(Path output) {
    return Format.of(output)
        .orElseThrow(
            () ->
                new SetupException(
                    "The format of --output %s is unknown. Give it the extension %s."
                        .formatted(output, Format.CHOICES)));
  }

  private static StorageException refusal(Path output, String problem) {
    return new StorageException(
        "Cannot write %s: %s, or choose another --output.".formatted(output, problem));
  }
}
