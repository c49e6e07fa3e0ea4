package dev.udfbridge;

import dev.udfbridge.core.process.Launch;
import dev.udfbridge.engine.env.Programs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decides how a module's workers are started: on which interpreter, in which environment. */
final class Launches {
  private static final List<String> THREAD_COUNTS =
      List.of("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMEXPR_NUM_THREADS");

  private final Settings settings;
  private final Map<String, String> environment = new HashMap<>();
  private @Nullable String python;
  private @Nullable String version;

  Launches(Settings settings) {
    this.settings = settings;
    int threads = Runtime.getRuntime().availableProcessors() / settings.pool().workers();
    // The libraries fall back on each other's variables, so one set by the user speaks for all.
    if (THREAD_COUNTS.stream().noneMatch(System.getenv()::containsKey)) {
      THREAD_COUNTS.forEach(name -> environment.put(name, Integer.toString(Math.max(1, threads))));
    }
    // As in Spark: otherwise hash() and the order of a set would depend on the worker.
    environment.put("PYTHONHASHSEED", System.getenv().getOrDefault("PYTHONHASHSEED", "0"));
    environment.put("PYTHONIOENCODING", "utf-8:backslashreplace");
    environment.put("TZ", posixZone(settings.zone()));
    environment.put("UDF_BRIDGE_TIME_ZONE", settings.zone());
    if (settings.stock()) {
      environment.put("SPARK_SIMPLIFIED_TRACEBACK", "1");
      int rows = Math.min(100, settings.batch().rows());
      environment.put("PYTHON_UDF_BATCH_SIZE", Integer.toString(rows));
    }
  }

  Launch of(PythonModule module) {
    return new Launch(python(), settings.stock(), module.identity(), environment, null);
  }

  /** Such as {@code 3.11}. Only the stock worker asks for it. */
  synchronized String pythonVersion() {
    if (version == null) {
      String script = "import sys; print('%d.%d' % sys.version_info[:2])";
      String advice = "Name a Python 3.10 or later with --python or UDF_BRIDGE_PYTHON.";
      version = settings.stock() ? Programs.run(List.of(python(), "-S", "-c", script), advice) : "";
    }
    return version.substring(version.lastIndexOf('\n') + 1);
  }

  private synchronized String python() {
    if (python == null) {
      python = settings.python().resolve();
    }
    return python;
  }

  /** POSIX counts a fixed offset westwards. */
  private static String posixZone(String zone) {
    if (!zone.startsWith("+") && !zone.startsWith("-")) {
      return zone;
    }
    return "<"
        + zone.replace(":", "")
        + ">"
        + (zone.startsWith("+") ? "-" : "+")
        + zone.substring(1);
  }
}
