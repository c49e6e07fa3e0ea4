package dev.udfbridge.core.process;

import dev.udfbridge.error.StorageException;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;

/**
 * A folder that only this user can enter, for the worker's code, its sockets and its notes. It goes
 * on close, or with the JVM.
 */
public final class Workspace implements AutoCloseable {
  private static final String WORKER = "/dev/udfbridge/python/udfbridge/__init__.py";

  private final Path root;
  private final Janitor janitor;

  public Workspace() {
    try {
      root = Files.createTempDirectory("udf-bridge-").toAbsolutePath();
    } catch (IOException e) {
      throw failure(e);
    }
    janitor = Janitor.watch(root);
  }

  /** A path in the folder. */
  public synchronized Path resolve(String name) {
    try {
      // Systems sweep old temporary files away, even from under a service that still runs.
      if (!Files.isDirectory(root)) {
        var ownerOnly = PosixFilePermissions.fromString("rwx------");
        Files.createDirectory(root, PosixFilePermissions.asFileAttribute(ownerOnly));
      }
      return root.resolve(name);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** The folder that holds the Python package {@code udfbridge}, unpacked from the jar. */
  public synchronized Path library() {
    Path library = resolve("lib");
    if (!Files.exists(library.resolve("udfbridge/__init__.py"))) {
      URL worker = Objects.requireNonNull(Workspace.class.getResource(WORKER), WORKER);
      try {
        Resources.copyFolderOf(worker, library.resolve("udfbridge"));
      } catch (IOException e) {
        throw failure(e);
      }
    }
    return library;
  }

  /** The error for a temporary file that could not be written. */
  public static StorageException failure(IOException cause) {
    return new StorageException(
        "Cannot write temporary files: %s. Free some space, or point java.io.tmpdir at a writable folder."
            .formatted(cause),
        cause);
  }

  @Override
  public void close() {
    janitor.close();
  }
}
