package dev.udfbridge.engine.env;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.udfbridge.core.process.Workspace;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.SetupException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds and runs the programs that set Python up. */
public final class Programs {
  private Programs() {}

  public static Optional<Path> onPath(String name) {
    return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
        .filter(folder -> !folder.isEmpty())
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .findFirst();
  }

  /**
   * Runs a command to its end, and gives what it printed.
   *
   * @throws SetupException if it fails, with the end of its output and then {@code advice}
   */
  public static String run(List<String> command, String advice) {
    return run(command, null, advice);
  }

  /** As {@link #run(List, String)}, in a working folder. */
  public static String run(List<String> command, @Nullable Path folder, String advice) {
    File log = temporaryFile();
    try {
      Process process =
          new ProcessBuilder(command)
              .directory(folder == null ? null : folder.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log)
              .start();
      process.getOutputStream().close();
      int status = await(process);
      String output = new String(Files.readAllBytes(log.toPath()), UTF_8).strip();
      if (status != 0) {
        String end = output.substring(Math.max(0, output.length() - 2000));
        throw new SetupException(
            "%s failed with exit code %d:%n%s%n%s"
                .formatted(String.join(" ", command), status, end, advice));
      }
      return output;
    } catch (IOException e) {
      throw new SetupException(e.getMessage() + ". " + advice, e);
    } finally {
      log.delete();
    }
  }

  private static int await(Process process) {
    try {
      return process.waitFor();
    } catch (InterruptedException e) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
      Thread.currentThread().interrupt();
      throw new CancelledException("The thread was interrupted while setting Python up.", e);
    }
  }

  private static File temporaryFile() {
    try {
      return Files.createTempFile("udf-bridge-", ".log").toFile();
    } catch (IOException e) {
      throw Workspace.failure(e);
    }
  }
}
