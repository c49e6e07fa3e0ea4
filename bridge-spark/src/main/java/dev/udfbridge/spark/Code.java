package dev.udfbridge.spark;

import dev.udfbridge.Step;
import dev.udfbridge.core.process.Workspace;
import dev.udfbridge.engine.env.Digest;
import dev.udfbridge.error.SetupException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;

/**
 * A function's files on their way to the executors.
 *
 * @param zip null for code that is not on disk, which travels inside its step
 * @param digest names the content, so that equal files share workers and edited ones do not
 */
record Code(@Nullable Broadcast<byte[]> zip, String digest) implements Serializable {
  private static final LocalDateTime NO_TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

  static Code of(Step step, List<String> globs, JavaSparkContext context) {
    Path folder = step.codeFolder().orElse(null);
    if (folder == null && !globs.isEmpty()) {
      throw new SetupException(
          "The files %s are looked for beside the module, but it has no folder. Load it with PythonModule.file."
              .formatted(globs));
    }
    if (folder == null) {
      return new Code(null, "");
    }
    try {
      byte[] zip = pack(folder, CodeFiles.in(folder, globs));
      return new Code(context.broadcast(zip), Digest.of(zip));
    } catch (IOException e) {
      throw new SetupException(
          "Cannot read the code in %s: %s. Check the files' permissions.".formatted(folder, e), e);
    }
  }

  /**
   * The step, loading from this JVM's copy of the files. The driver uses a copy too, so that a file
   * which was left behind is missed before the job starts.
   */
  Step install(Step step, Pool.Loan loan) {
    if (zip == null) {
      return step;
    }
    Path copy = loan.folder().resolve("code_" + digest);
    if (!Files.exists(copy)) {
      unpack(zip.value(), copy, loan.folder());
    }
    return step.withCodeIn(copy);
  }

  private static byte[] pack(Path folder, List<Path> files) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      zip.setLevel(Deflater.NO_COMPRESSION); // Spark compresses what it broadcasts.
      for (Path file : files) {
        ZipEntry entry = new ZipEntry(file.toString());
        entry.setTimeLocal(NO_TIME);
        zip.putNextEntry(entry);
        Files.copy(folder.resolve(file), zip);
      }
    }
    return bytes.toByteArray();
  }

  /** The copy gets its name last, so no task sees a part of it. */
  private static void unpack(byte[] bytes, Path copy, Workspace workspace) {
    synchronized (workspace) {
      if (Files.exists(copy)) {
        return;
      }
      try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(bytes))) {
        Path partial = Files.createTempDirectory(copy.getParent(), "partial");
        for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
          Path file = partial.resolve(entry.getName());
          Files.createDirectories(file.getParent());
          Files.copy(zip, file);
        }
        Files.move(partial, copy);
      } catch (IOException e) {
        throw Workspace.failure(e);
      }
    }
  }
}
