package dev.udfbridge.lab.replay;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.udfbridge.Bridge;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Serializer;
import dev.udfbridge.Udf;
import dev.udfbridge.core.process.Resources;
import dev.udfbridge.core.process.Workspace;
import dev.udfbridge.engine.env.Programs;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.Site;
import dev.udfbridge.error.StorageException;
import dev.udfbridge.error.ValueException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A failed batch or group, saved in a folder with a script that reruns it in plain Python.
 *
 * @param failure what the job failed with
 * @param script the file to run; {@code --help} lists its options
 * @param python the job's interpreter, which has the function's packages
 */
public record Replay(BridgeException failure, Path script, String python) {
  private static final String WORKER = "/dev/udfbridge/python/udfbridge/__init__.py";
  private static final Udf INTERPRETER =
      PythonModule.source("import sys\ndef interpreter(value) -> str: return sys.executable")
          .udf("interpreter")
          .serializer(Serializer.PICKLE);

  /**
   * Runs a job of one step, on a bridge of one worker, and saves what it fails on. Gives nothing if
   * it succeeds; a failure that has no batch to blame is thrown.
   *
   * @param folder where to save; it must not exist yet
   * @param code the function's files, whose copies serve where the originals are missing
   */
  public static Optional<Replay> of(Bridge bridge, Pipeline job, Path folder, List<Path> code) {
    if (Files.exists(folder)) {
      throw new SetupException(folder + " exists already. Remove it, or save to another folder.");
    }
    try (Recorder recorder = new Recorder()) {
      try {
        job.onWire(recorder).count();
        return Optional.empty();
      } catch (BridgeException failure) {
        Site site = failure.site().orElseThrow(() -> failure);
        List<byte[]> task = recorder.suspect();
        // A value that Java itself refuses never reaches Python, so there is nothing to rerun.
        if (task.isEmpty() || (failure instanceof ValueException && !recorder.sawFailure())) {
          throw failure;
        }
        Path script = save(folder, task, site, failure, code);
        return Optional.of(new Replay(failure, script, interpreter(bridge)));
      }
    }
  }

  private static Path save(
      Path folder, List<byte[]> task, Site site, BridgeException failure, List<Path> code) {
    try (InputStream script = Replay.class.getResourceAsStream("replay.py")) {
      Files.createDirectories(folder.resolve("code"));
      for (Path file : code) {
        Files.copy(file, folder.resolve("code").resolve(file.getFileName()));
      }
      try (OutputStream out = Files.newOutputStream(folder.resolve("task.bin"))) {
        for (byte[] piece : task) {
          out.write(piece);
        }
      }
      Files.writeString(folder.resolve("failure.json"), describe(site, failure));
      Resources.copyFolderOf(
          Objects.requireNonNull(Workspace.class.getResource(WORKER)), folder.resolve("udfbridge"));
      Files.copy(Objects.requireNonNull(script), folder.resolve("replay.py"));
      return folder.resolve("replay.py");
    } catch (IOException e) {
      throw new StorageException(
          "Cannot save the failed batch: %s. Choose another folder. The job's failure was: %s"
              .formatted(e, failure.getMessage()),
          e);
    }
  }

  private static String describe(Site site, BridgeException failure) {
    return JsonNodeFactory.instance
            .objectNode()
            .put("function", site.function())
            .put("mode", site.mode())
            .put("first_row", site.firstRow())
            .put("rows", site.rows())
            .put("group", site.group())
            .put("status", failure.exitStatus())
            .put("message", failure.getMessage())
            .toPrettyString()
        + "\n";
  }

  private static String interpreter(Bridge bridge) {
    Pipeline once = bridge.from(List.of(0), Integer.class).withColumn("value", INTERPRETER);
    return once.toList(String.class).get(0);
  }

  /**
   * Halves a row or scalar function's batch until one row fails alone, and says what it found. It
   * calls the function again, in a new process for each trial.
   *
   * @param timeout after which a trial, with its start-up, counts as hung; null for none
   */
  public String bisect(@Nullable Duration timeout) {
    String file = script.toAbsolutePath().toString();
    List<String> command = new ArrayList<>(List.of(python, "-B", file, "--bisect"));
    if (timeout != null) {
      command.add("--timeout=" + timeout.toMillis() / 1e3);
    }
    return Programs.run(command, "Run the script by hand.");
  }
}
