package dev.udfbridge.engine.function;

import dev.udfbridge.core.process.Launch;
import dev.udfbridge.engine.config.Settings;
import dev.udfbridge.engine.env.Programs;
import dev.udfbridge.engine.env.Python;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decides how a module's workers are started: on which interpreter, in which environment. */
public final class Launches {
  private static final List<String> THREAD_COUNTS =
      List.of("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMEXPR_NUM_THREADS");

  private final Settings settings;
  private final Map<String, String> environment = new HashMap<>();
  private final Map<String, Interpreter> interpreters = new ConcurrentHashMap<>();
  private final Map<String, Edition> editions = new ConcurrentHashMap<>();
  private final AtomicInteger reloads = new AtomicInteger();

  /** The code of one place between two reloads, and the launches that have run it. */
  private record Edition(int number, Set<Launch> launches) {
    Edition(int number) {
      this(number, ConcurrentHashMap.newKeySet());
    }
  }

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
      // Its replies are the only sign of progress, so under a timeout none may wait in a buffer.
      environment.put("SPARK_BUFFER_SIZE", settings.timeout() == null ? "65536" : "1");
      int rows = Math.min(100, settings.batch().rows());
      environment.put("PYTHON_UDF_BATCH_SIZE", Integer.toString(rows));
    }
  }

  Launch of(ModuleSpec module) {
    Map<String, String> variables = new HashMap<>(environment);
    variables.putAll(module.variables());
    String python = interpreter(module).command();
    Path folder = module.workingFolder() == null ? null : Path.of(module.workingFolder());
    Edition edition = edition(module);
    Launch launch =
        new Launch(python, settings.stock(), version(module, edition), variables, folder);
    edition.launches.add(launch);
    return launch;
  }

  /** Equal where workers may be shared. */
  String version(ModuleSpec module) {
    return version(module, edition(module));
  }

  private static String version(ModuleSpec module, Edition edition) {
    return module.identity() + "/" + edition.number;
  }

  private Edition edition(ModuleSpec module) {
    return editions.computeIfAbsent(module.place(), place -> new Edition(0));
  }

  /**
   * Runs code from this module's place on new workers from now on, unless {@code move} throws. The
   * launches that are left behind, either way, go to {@code retire}.
   */
  public synchronized void renew(ModuleSpec module, Runnable move, Consumer<Launch> retire) {
    Edition old = edition(module);
    Edition next = new Edition(reloads.incrementAndGet());
    editions.put(module.place(), next);
    try {
      move.run();
    } catch (RuntimeException e) {
      editions.put(module.place(), old);
      next.launches.forEach(retire);
      throw e;
    }
    old.launches.forEach(retire);
  }

  /** Such as {@code 3.11}. Only the stock worker asks for it. */
  String pythonVersion(ModuleSpec module) {
    return settings.stock() ? interpreter(module).version() : "";
  }

  private Interpreter interpreter(ModuleSpec module) {
    Python python = module.python() == null ? settings.python() : module.python();
    return interpreters.computeIfAbsent(python.toString(), key -> new Interpreter(python));
  }

  /** Each has its own lock, so that building one environment does not hold up the others' jobs. */
  private static final class Interpreter {
    private final Python environment;
    private @Nullable String command;
    private @Nullable String version;

    Interpreter(Python environment) {
      this.environment = environment;
    }

    synchronized String command() {
      if (command == null) {
        command = environment.resolve();
      }
      return command;
    }

    synchronized String version() {
      if (version == null) {
        String script = "import sys; print('%d.%d' % sys.version_info[:2])";
        String advice = "Name a Python 3.10 or later with --python or UDF_BRIDGE_PYTHON.";
        version = Programs.run(List.of(command(), "-S", "-c", script), advice);
      }
      return version.substring(version.lastIndexOf('\n') + 1);
    }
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
