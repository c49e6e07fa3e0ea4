package dev.udfbridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.udfbridge.core.process.Workspace;
import dev.udfbridge.engine.env.Digest;
import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Python code that defines functions. Immutable, and usable with any bridge.
 *
 * <p>Each module gets workers of its own, so two modules never see each other's imports or state.
 * The code is trusted: a worker isolates crashes and memory, and is no sandbox.
 */
public final class PythonModule {
  private final @Nullable Path file;
  private final byte[] text;
  private final String identity;

  private PythonModule(@Nullable Path file, byte[] text, int workerSet) {
    this.file = file;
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
    return new PythonModule(file, text, set);
  }

  /** Equal for the same code in the same place. */
  String identity() {
    return identity;
  }

  /** The file that workers load; source text is written to the workspace first. */
  Path locate(Workspace workspace) {
    if (file != null) {
      return file;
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
