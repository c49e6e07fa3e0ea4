package dev.udfbridge.core.process;

import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Removes a temporary file or folder when closed, or when the JVM dies in any way.
 *
 * <p>No code in the JVM runs after SIGKILL, so a small shell does the removing. It waits on a pipe
 * that only this JVM holds open.
 */
public final class Janitor implements AutoCloseable {
  /**
   * A line says that we are done with the path. With none the JVM has died, and a worker that was
   * starting may write there for a moment yet, so the shell sweeps twice.
   */
  private static final String SCRIPT =
      "trap '' INT TERM HUP; read _ || { rm -rf -- \"$1\"; sleep 1; }; exec rm -rf -- \"$1\"";

  private final Process shell;

  private Janitor(Process shell) {
    this.shell = shell;
  }

  public static Janitor watch(Path path) {
    try {
      String target = path.toAbsolutePath().toString();
      return new Janitor(
          new ProcessBuilder("/bin/sh", "-c", SCRIPT, "udf-bridge-janitor", target)
              .redirectOutput(Redirect.DISCARD)
              .redirectError(Redirect.DISCARD)
              .start());
    } catch (IOException e) {
      throw new SetupException(
          "Cannot start /bin/sh. UDF Bridge needs a POSIX system; on Windows, use WSL.", e);
    }
  }

  /** Returns once the path is gone, even on an interrupted thread. */
  @Override
  public void close() {
    try (OutputStream pipe = shell.getOutputStream()) {
      pipe.write('\n');
    } catch (IOException e) {
      // The shell has gone already, or this is a second close.
    }
    Processes.awaitExit(shell, Duration.ofSeconds(30));
  }
}
