package dev.udfbridge.core.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.udfbridge.error.SetupException;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One Python process, seen from the outside.
 *
 * <p>The worker leads a process group, and hands its standard input to a small shell. That shell
 * sends the worker each signal named on a line of input, and kills the whole group when the input
 * ends: when we close it, or when the JVM dies.
 */
public final class WorkerProcess {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerProcess.class);

  /** Parses on any Python, so that an old one is refused by name. */
  private static final String BOOTSTRAP =
      """
      import sys
      if sys.version_info < (3, 10):
          sys.exit("UDF Bridge needs Python 3.10 or later, and this is " + sys.version.split()[0])
      sys.path[:] = [sys.argv[1]] + [folder for folder in sys.path if folder]
      from udfbridge._worker.main import main
      main(*sys.argv[2:])
      """;

  /** An answer takes a millisecond, once a busy machine has let the shell and the worker run. */
  private static final Duration STACK_PATIENCE = Duration.ofSeconds(2);

  private static final Duration STACK_POLL = Duration.ofMillis(20);

  private final Process process;
  private final WorkerOutput output;
  private final WorkerNotes notes;
  private final Path stackFile;

  /** Starts the worker. {@code variables} tell it where to connect, and its limits. */
  public WorkerProcess(
      Launch launch, Workspace workspace, String name, Map<String, String> variables) {
    Path notesFile = workspace.resolve(name + ".notes");
    notes = new WorkerNotes(notesFile);
    stackFile = workspace.resolve(name + ".stack");
    ProcessBuilder builder =
        new ProcessBuilder(
            launch.python(),
            "-u",
            "-c",
            BOOTSTRAP,
            workspace.library().toString(),
            launch.stock() ? "pyspark" : "bridge",
            notesFile.toString(),
            stackFile.toString());
    builder.environment().keySet().removeIf(key -> key.startsWith("PYTHON_WORKER_FACTORY_"));
    // The launcher names a variable that it has set for the JVM alone.
    builder.environment().remove(System.getenv().getOrDefault("UDF_BRIDGE_JVM_ONLY", ""));
    builder.environment().putAll(launch.environment());
    builder.environment().putAll(variables);
    builder.directory(launch.folder() == null ? null : launch.folder().toFile());
    try {
      process = builder.redirectErrorStream(true).start();
    } catch (IOException e) {
      throw new SetupException(
          "%s. Name a Python 3.10 or later with --python or UDF_BRIDGE_PYTHON."
              .formatted(e.getMessage()),
          e);
    }
    output = new WorkerOutput(process);
    onExit(this::killGroup);
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Runs {@code action} on some other thread once the process has ended. */
  public void onExit(Runnable action) {
    var unused = process.toHandle().onExit().thenRun(action);
  }

  /** The exit code, or 128 plus the signal, if the process ends in time. */
  public OptionalInt awaitExit(Duration limit) {
    return Processes.awaitExit(process, limit)
        ? OptionalInt.of(process.exitValue())
        : OptionalInt.empty();
  }

  /** Sends SIGKILL to the worker and everything that it started. Any thread may call this. */
  public void kill() {
    List<ProcessHandle> children = process.isAlive() ? process.descendants().toList() : List.of();
    // Through the handle: the process's own method would also close its unread output.
    process.toHandle().destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
    killGroup();
  }

  /** As {@link #kill}, without the milliseconds spent finding children that left the group. */
  public void killAtOnce() {
    process.toHandle().destroyForcibly();
    killGroup();
  }

  private void killGroup() {
    try {
      process.getOutputStream().close();
    } catch (IOException e) {
      LOG.debug("The shell of worker {} has gone already", pid(), e);
    }
  }

  /** Asks a live worker where it is. Python answers from a signal handler, even in native code. */
  public void requestStack() {
    try {
      process.getOutputStream().write("VTALRM\n".getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      return;
    }
    int seen = 0;
    for (long i = 0; i < STACK_PATIENCE.dividedBy(STACK_POLL); i++) {
      Processes.awaitExit(process, STACK_POLL);
      int size = read(stackFile).length;
      if (size > 0 && size == seen) {
        return;
      }
      seen = size;
    }
  }

  /** The Python stack at a crash or at {@link #requestStack}, without our own frames; or "". */
  public String stack() {
    String stack = stackLines();
    return stack.contains("File \"") ? stack : "";
  }

  private String stackLines() {
    return String.join(
        "\n",
        new String(read(stackFile), UTF_8)
            .lines()
            .filter(line -> !line.isBlank() && !line.startsWith("Extension modules:"))
            .filter(line -> !line.contains("/udfbridge/_") && !line.contains("File \"<string>\""))
            .toList());
  }

  /** The number, within its task, of the group that the worker is or was on; -1 for none. */
  public long group() {
    return notes.read(0) - 1;
  }

  /** What the worker held once it had loaded this task's code; 0 if there was nothing to load. */
  public long loadedBytes() {
    return notes.read(1);
  }

  /** The end of what an ended worker printed. */
  public String lastOutput() {
    output.awaitEnd();
    return output.tail();
  }

  /** Gives the worker {@code grace} to end by itself, kills what is left, and removes its files. */
  public void end(Duration grace) {
    awaitExit(grace);
    kill();
    awaitExit(Duration.ofSeconds(5));
    output.awaitEnd();
    notes.close();
    stackFile.toFile().delete();
  }

  /** Through a stream, as a channel refuses to read on an interrupted thread. */
  private static byte[] read(Path file) {
    try (var in = new FileInputStream(file.toFile())) {
      return in.readNBytes(1 << 16);
    } catch (IOException e) {
      return new byte[0];
    }
  }
}
