package dev.udfbridge;

import dev.udfbridge.engine.env.ManagedEnvironment;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The Python that runs the workers. Packages are installed only into a {@link #managed} one. */
public final class PythonEnvironment {
  private final Supplier<String> interpreter;

  private PythonEnvironment(Supplier<String> interpreter) {
    this.interpreter = interpreter;
  }

  /** An interpreter, 3.10 or later: a path, or a bare name to find on the PATH. */
  public static PythonEnvironment interpreter(String command) {
    // Not the real path: a virtual environment's interpreter is a link that must not be followed.
    String absolute =
        command.contains("/") ? Path.of(command).toAbsolutePath().toString() : command;
    return new PythonEnvironment(() -> absolute);
  }

  /** The interpreter in {@code UDF_BRIDGE_PYTHON}, else that of the active virtual environment. */
  public static Optional<PythonEnvironment> active() {
    return variable("UDF_BRIDGE_PYTHON")
        .or(() -> variable("VIRTUAL_ENV").or(PythonEnvironment::conda).map(f -> f + "/bin/python"))
        .map(PythonEnvironment::interpreter);
  }

  /**
   * A virtual environment with these pip requirements. It is built at first use, by uv where that
   * is installed, and kept in the user's cache folder.
   */
  public static PythonEnvironment managed(String... requirements) {
    var environment =
        new ManagedEnvironment(List.of(requirements), ManagedEnvironment.defaultCache());
    return new PythonEnvironment(() -> environment.interpreter().toString());
  }

  /** The command that starts Python. For a managed environment this may take minutes. */
  String resolve() {
    return interpreter.get();
  }

  private static Optional<String> conda() {
    return variable("CONDA_PREFIX")
        .filter(folder -> Path.of(folder, "bin/python").toFile().exists());
  }

  private static Optional<String> variable(String name) {
    return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isEmpty());
  }
}
