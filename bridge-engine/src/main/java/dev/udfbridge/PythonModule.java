package dev.udfbridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.udfbridge.core.process.Workspace;
import dev.udfbridge.engine.env.Digest;
import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Python code that defines functions. Immutable, and usable with any bridge.
 *
 * <p>Each module gets workers of its own, so two modules never see each other's imports or state.
 * The code is trusted: a worker isolates crashes and memory, and is no sandbox.
 */
public final class PythonModule implements Serializable {
  private final @Nullable String file; // Not a Path, which cannot be serialized.
  private final byte[] text;
  private final String identity;

  private PythonModule(@Nullable Path file, byte[] text, int workerSet) {
    this.file = file == null ? null : file.toString();
    this.text = text;
    this.identity = (file == null ? "source" : file) + "@" + Digest.of(text) + "#" + workerSet;
  }

  /**
   * A file, whose folder is put on Python's module path. Call this again after editing the file to
   * get workers that run the new code.
   *
   * @throws SetupException if the file cannot be read
   */
  public static PythonModule file(Path path) {
    try {
      return new PythonModule(path.toAbsolutePath(), Files.readAllBytes(path), 0);
    } catch (IOException e) {
      String why = Files.exists(path) ? e.toString() : "there is no such file";
      throw new SetupException("Cannot read the Python file " + path + ": " + why + ".", e);
    }
  }

  /** Source text. */
  public static PythonModule source(String text) {
    return new PythonModule(null, text.getBytes(UTF_8), 0);
  }

  /** The function or class of this name: plain, decorated, or registered with a session. */
  public Udf udf(String name) {
    return new Udf(this, name, null);
  }

  /** The function that {@code name} returns when each worker calls it with these keywords. */
  public Udf factory(String name, Map<String, ?> arguments) {
    return new Udf(this, name, Constants.pickleable(arguments));
  }

  /** The same code on other workers. Pipelines run on set 0. */
  PythonModule onWorkerSet(int set) {
    return new PythonModule(file == null ? null : Path.of(file), text, set);
  }

  /** The folder that holds the code and what it imports, if the code is on disk. */
  Optional<Path> folder() {
    return Optional.ofNullable(file).map(name -> Path.of(name).resolveSibling(""));
  }

  /** The same code, loaded from a copy of its {@link #folder}. */
  PythonModule movedTo(Path copy) {
    return file == null
        ? this
        : new PythonModule(copy.resolve(Path.of(file).getFileName()), text, 0);
  }

  /** Equal for the same code in the same place. */
  String identity() {
    return identity;
  }

  /** The file that workers load; source text is written to the workspace first. */
  Path locate(Workspace workspace) {
    if (file != null) {
      return Path.of(file);
    }
    synchronized (workspace) {
      Path folder = workspace.resolve(Digest.of(text));
      Path written = folder.resolve("udfs.py");
      try {
        return Files.exists(written)
            ? written
            : Files.write(Files.createDirectories(folder).resolve("udfs.py"), text);
      } catch (IOException e) {
        throw Workspace.failure(e);
      }
    }
  }
}
