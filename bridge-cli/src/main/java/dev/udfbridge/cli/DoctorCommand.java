package dev.udfbridge.cli;

import dev.udfbridge.Checkup;
import dev.udfbridge.PythonEnvironment;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "doctor",
    description = "Starts a worker, and shows what was found and what is missing.")
final class DoctorCommand implements Runnable {
  @Option(
      names = "--python",
      paramLabel = "PATH",
      description =
          "The interpreter. Default: UDF_BRIDGE_PYTHON, else the active virtual environment, else python3.")
  @Nullable String python;

  @Option(
      names = "--requirements",
      paramLabel = "FILE",
      description =
          "Check the environment of a requirements file or script, and make it if need be.")
  @Nullable Path requirements;

  @Override
  public void run() {
    Optional<PythonEnvironment> named =
        Optional.ofNullable(requirements)
            .map(ModuleOptions::environment)
            .or(() -> Optional.ofNullable(python).map(PythonEnvironment::interpreter))
            .or(PythonEnvironment::active);
    Checkup checkup = Checkup.of(named.orElse(PythonEnvironment.interpreter("python3")));
    for (Checkup.Finding each : checkup.findings()) {
      System.out.printf(
          "%-8s %-13s %s%n", each.found() ? "ok" : "missing", each.subject(), each.detail());
    }
    if (named.isEmpty()) {
      System.out.println(
          "No interpreter is named, so the library uses this one, and the command makes an environment with pandas and pyarrow.");
    }
  }
}
