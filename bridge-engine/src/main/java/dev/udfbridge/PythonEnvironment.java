package dev.udfbridge;

import dev.udfbridge.engine.env.Python;
import dev.udfbridge.engine.env.Requirements;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The Python that runs the workers. Packages are installed only into a {@link #managed} one. */
public final class PythonEnvironment implements Serializable {
  final Python python;

  private PythonEnvironment(String command, @Nullable Requirements requirements) {
    this.python = new Python(command, requirements);
  }

  /** An interpreter, 3.10 or later: a path, or a bare name to find on the PATH. */
  public static PythonEnvironment interpreter(String command) {
    // Not the real path: a virtual environment's interpreter is a link that must not be followed.
    String absolute =
        command.contains("/") ? Path.of(command).toAbsolutePath().toString() : command;
    return new PythonEnvironment(absolute, null);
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
    return managed(Requirements.of(List.of(requirements), null));
  }

  /**
   * A {@link #managed} environment for a pip requirements file, named by its content.
   *
   * @throws SetupException if the file cannot be read
   */
  public static PythonEnvironment requirements(Path file) {
    return managed(Requirements.inFile(file));
  }

  /**
   * A {@link #managed} environment for a script's inline metadata (PEP 723), if it has any.
   *
   * @throws SetupException if the file cannot be read, or the metadata is malformed
   */
  public static Optional<PythonEnvironment> ofScript(Path script) {
    return Requirements.inScript(script).map(PythonEnvironment::managed);
  }

  private static PythonEnvironment managed(Requirements requirements) {
    return new PythonEnvironment("", requirements);
  }

  /** The interpreter, or the folder of a managed environment. */
  @Override
  public String toString() {
    return python.toString();
  }

  private static Optional<String> conda() {
    return variable("CONDA_PREFIX")
        .filter(folder -> Path.of(folder, "bin/python").toFile().exists());
  }

  private static Optional<String> variable(String name) {
    return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isEmpty());
  }
}
