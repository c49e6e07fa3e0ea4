package dev.udfbridge;

import dev.udfbridge.engine.env.ManagedEnvironment;
import dev.udfbridge.engine.env.Programs;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.FunctionException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What a Python environment has and lacks, as {@code udf-bridge doctor} shows it.
 *
 * @param findings in the order to read them
 */
public record Checkup(List<Finding> findings) {
  /** One thing that was looked for; {@code detail} says what was found, or what to do. */
  public record Finding(String subject, boolean found, String detail) {}

  private record Library(String name, String versions, String use) {}

  private static final List<Library> LIBRARIES =
      List.of(
          new Library("pyarrow", ">=18", "Arrow batches and every mode but row and table"),
          new Library("pandas", ">=2.2", "functions that take a Series or DataFrame"),
          new Library("pyspark", "==4.3.*", "--worker pyspark only"));

  private static final String PROBE =
      """
      import importlib.metadata, importlib.util, platform, sys

      def probe(name):
          if name == "python":
              return f"{platform.python_version()} at {sys.executable}"
          if importlib.util.find_spec("ensurepip") and name == "venv":
              return "in Python's standard library"
          try:
              version = importlib.metadata.version(name)
          except importlib.metadata.PackageNotFoundError:
              return None
          importlib.import_module(name)
          return version
      """;

  /**
   * Starts a worker and asks it. A managed environment is built first, if need be.
   *
   * @throws dev.udfbridge.error.SetupException if no worker starts
   */
  public static Checkup of(PythonEnvironment environment) {
    List<Finding> findings = new ArrayList<>();
    findings.add(
        new Finding("Java", true, Runtime.version() + " at " + System.getProperty("java.home")));
    try (Bridge bridge = Bridge.builder().workers(1).python(environment).build()) {
      var probe =
          bridge.function(PythonModule.source(PROBE).udf("probe"), String.class, String.class);
      findings.add(new Finding("Python", true, probe.apply("python") + "; a worker answers"));
      LIBRARIES.forEach(library -> findings.add(check(library, probe)));
      findings.add(installer(probe.apply("venv") != null));
    }
    Path cache = ManagedEnvironment.defaultCache();
    findings.add(
        new Finding(
            "Environments", true, ManagedEnvironment.builtIn(cache).size() + " built in " + cache));
    return new Checkup(List.copyOf(findings));
  }

  private static Finding check(Library library, UdfFunction<String, String> probe) {
    String advice =
        " It is for %s: pip install '%s%s'".formatted(library.use, library.name, library.versions);
    try {
      String version = probe.apply(library.name);
      if (version == null) {
        return new Finding(library.name, false, "Not installed." + advice);
      }
      boolean recent = Arrays.compare(numbers(version), numbers(library.versions)) >= 0;
      return new Finding(
          library.name, recent, recent ? version : version + " is too old." + advice);
    } catch (BridgeException e) {
      String why = e instanceof FunctionException raised ? raised.pythonType() : "a crash";
      return new Finding(library.name, false, "Importing it ends in " + why + "." + advice);
    }
  }

  private static long[] numbers(String version) {
    return Pattern.compile("[0-9]{1,9}")
        .matcher(version)
        .results()
        .mapToLong(n -> Long.parseLong(n.group()))
        .toArray();
  }

  private static Finding installer(boolean hasVenv) {
    Optional<String> found =
        Programs.onPath("uv")
            .map(uv -> "uv at " + uv)
            .or(() -> Optional.of("venv and pip").filter(name -> hasVenv));
    return new Finding(
        "Installer",
        found.isPresent(),
        found.orElse("None. A managed environment needs uv, or Python's venv (python3-venv)."));
  }
}
