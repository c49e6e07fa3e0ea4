package dev.udfbridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.udfbridge.core.process.Workspace;
import dev.udfbridge.engine.env.Digest;
import dev.udfbridge.error.SetupException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Python code that defines functions, and where it runs. Immutable, and usable with any bridge.
 *
 * <p>Each module gets workers of its own, so two modules never see each other's imports or state.
 * The code is trusted: a worker isolates crashes and memory, and is no sandbox.
 */
public final class PythonModule implements Serializable {
  final Map<String, String> variables;
  final @Nullable String folder; // Not a Path, which cannot be serialized.
  final @Nullable PythonEnvironment python;

  private final Code code;
  private final @Nullable String root;
  private final String identity;

  private PythonModule(
      Code code,
      @Nullable String root,
      Map<String, String> variables,
      @Nullable String folder,
      @Nullable PythonEnvironment python,
      int workerSet) {
    this.code = code;
    this.root = root;
    this.variables = variables;
    this.folder = folder;
    this.python = python;
    // A digest, since variables may hold secrets.
    String options = Arrays.asList(root, new TreeMap<>(variables), folder, python).toString();
    this.identity = code.version() + "@" + Digest.of(options.getBytes(UTF_8)) + "#" + workerSet;
  }

  private static PythonModule of(Code code) {
    return new PythonModule(code, null, Map.of(), null, null, 0);
  }

  /**
   * A file, whose folder is put on Python's module path. After editing it, see {@link
   * Bridge#reload}.
   *
   * @throws SetupException if the file cannot be read
   */
  public static PythonModule file(Path path) {
    return of(Code.InFile.read(path));
  }

  /** Source text. */
  public static PythonModule source(String text) {
    return of(new Code.Text(text));
  }

  /** A module by its dotted name: one that is installed, or lies under the {@link #root}. */
  public static PythonModule named(String name) {
    return of(new Code.Named(name));
  }

  /**
   * A file on the class path, such as {@code scoring/model.py}. Its whole folder is unpacked for
   * the workers, so it can import its neighbours and find a model beside {@code __file__}. A file
   * that is in no folder goes alone.
   *
   * @throws SetupException if the thread's context class loader does not find it
   */
  public static PythonModule resource(String name) {
    return of(Code.Resource.find(name));
  }

  /**
   * This module, with the folder that holds its top-level package on Python's module path.
   *
   * @throws SetupException if there is no such folder
   */
  public PythonModule root(Path packages) {
    return new PythonModule(code, existing(packages), variables, folder, python, 0);
  }

  /** This module, with an environment variable for its workers. */
  public PythonModule env(String name, String value) {
    if (name.isEmpty() || name.contains("=") || (name + value).contains("\0")) {
      throw new SetupException(
          "'%s' cannot be an environment variable. Give it a name without =, and no NUL character."
              .formatted(name));
    }
    Map<String, String> all = new HashMap<>(variables);
    all.put(name, value);
    return new PythonModule(code, root, Map.copyOf(all), folder, python, 0);
  }

  /**
   * This module, with a working folder for its workers. Default: the JVM's.
   *
   * @throws SetupException if there is no such folder
   */
  public PythonModule workingFolder(Path path) {
    return new PythonModule(code, root, variables, existing(path), python, 0);
  }

  /** This module, on another Python than its bridge's. */
  public PythonModule python(PythonEnvironment environment) {
    return new PythonModule(code, root, variables, folder, environment, 0);
  }

  /** The function or class of this name: plain, decorated, or registered with a session. */
  public Udf udf(String name) {
    return new Udf(this, name, null);
  }

  /** The function that {@code name} returns when each worker calls it with these keywords. */
  public Udf factory(String name, Map<String, ?> arguments) {
    return new Udf(this, name, Constants.pickleable(arguments));
  }

  private static String existing(Path path) {
    if (!Files.isDirectory(path)) {
      throw new SetupException(path + " is no folder. Check the path.");
    }
    return path.toAbsolutePath().normalize().toString();
  }

  /** The same code on other workers. Pipelines run on set 0. */
  PythonModule onWorkerSet(int set) {
    return new PythonModule(code, root, variables, folder, python, set);
  }

  /** The folder that holds the code and what it imports, if the code is on disk. */
  Optional<Path> folder() {
    Optional<Path> own =
        code instanceof Code.InFile file ? Optional.of(file.folder()) : Optional.empty();
    return Optional.ofNullable(root).map(Path::of).or(() -> own);
  }

  /** The same code, loaded from a copy of its {@link #folder()}. */
  PythonModule movedTo(Path copy) {
    Path old = folder().orElse(null);
    if (old == null) {
      return this;
    }
    UnaryOperator<String> move =
        path ->
            Path.of(path).startsWith(old)
                ? copy.resolve(old.relativize(Path.of(path))).toString()
                : path;
    Code moved =
        code instanceof Code.InFile file
            ? new Code.InFile(move.apply(file.path()), file.digest())
            : code;
    String working = folder == null ? null : move.apply(folder);
    return new PythonModule(
        moved, root == null ? null : copy.toString(), variables, working, python, 0);
  }

  /** Equal for the same code in the same place, with the same options. */
  String identity() {
    return identity;
  }

  /** Where the code comes from, whatever its content and options. */
  String place() {
    return code.place();
  }

  /** What tells a worker where the code is. Code that is not on disk is written there first. */
  Map<String, String> locate(Workspace workspace) {
    Map<String, String> location = new HashMap<>(code.locate(workspace));
    if (root != null) {
      location.put("root", root);
    }
    return location;
  }
}
