package dev.udfbridge;

import dev.udfbridge.engine.function.Code;
import dev.udfbridge.engine.function.Constants;
import dev.udfbridge.engine.function.ModuleSpec;
import dev.udfbridge.engine.function.UdfSpec;
import dev.udfbridge.error.SetupException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * Python code that defines functions, and where it runs. Immutable, and usable with any bridge.
 *
 * <p>Each module gets workers of its own, so two modules never see each other's imports or state.
 * The code is trusted: a worker isolates crashes and memory, and is no sandbox.
 */
public final class PythonModule implements Serializable {
  final ModuleSpec spec;

  PythonModule(ModuleSpec spec) {
    this.spec = spec;
  }

  private static PythonModule of(Code code) {
    return new PythonModule(new ModuleSpec(code));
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
    return new PythonModule(spec.withRoot(existing(packages)));
  }

  /** This module, with an environment variable for its workers. */
  public PythonModule env(String name, String value) {
    if (name.isEmpty() || name.contains("=") || (name + value).contains("\0")) {
      throw new SetupException(
          "'%s' cannot be an environment variable. Give it a name without =, and no NUL character."
              .formatted(name));
    }
    return new PythonModule(spec.withVariable(name, value));
  }

  /**
   * This module, with a working folder for its workers. Default: the JVM's.
   *
   * @throws SetupException if there is no such folder
   */
  public PythonModule workingFolder(Path path) {
    return new PythonModule(spec.withWorkingFolder(existing(path)));
  }

  /** This module, on another Python than its bridge's. */
  public PythonModule python(PythonEnvironment environment) {
    return new PythonModule(spec.withPython(environment.python));
  }

  /** The function or class of this name: plain, decorated, or registered with a session. */
  public Udf udf(String name) {
    return new Udf(new UdfSpec(spec, name, null));
  }

  /** The function that {@code name} returns when each worker calls it with these keywords. */
  public Udf factory(String name, Map<String, ?> arguments) {
    return new Udf(new UdfSpec(spec, name, Constants.pickleable(arguments)));
  }

  private static String existing(Path path) {
    if (!Files.isDirectory(path)) {
      throw new SetupException(path + " is no folder. Check the path.");
    }
    return path.toAbsolutePath().normalize().toString();
  }
}
