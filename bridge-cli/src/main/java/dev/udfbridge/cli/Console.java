package dev.udfbridge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Standard error, shared by messages and the progress bar, which takes its last line. */
final class Console {
  private static final String CLEAR_LINE = "\r\u001b[K";

  private static String status = "";

  private Console() {}

  static void say(String message) {
    say(message, null);
  }

  static synchronized void say(String message, @Nullable Throwable cause) {
    StringWriter text = new StringWriter().append(status.isEmpty() ? "" : CLEAR_LINE);
    text.append(message).append('\n');
    if (cause != null) {
      cause.printStackTrace(new PrintWriter(text));
    }
    write(text + status);
  }

  /** Replaces the last line; an empty one removes it. */
  static synchronized void status(String line) {
    if (!line.equals(status)) {
      status = line;
      write(CLEAR_LINE + line);
    }
  }

  /** Whether a descriptor is a terminal. Java can tell only for input and output together. */
  static boolean isTerminal(int descriptor) {
    try {
      String target = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor)).toString();
      return target.startsWith("/dev/pts/") || target.startsWith("/dev/tty");
    } catch (IOException noProc) {
      return hasConsole();
    }
  }

  @SuppressWarnings("SystemConsoleNull") // Its replacement needs Java 22.
  private static boolean hasConsole() {
    return System.console() != null;
  }

  /** The terminal's width, where the shell tells it. */
  static int width() {
    String columns = System.getenv().getOrDefault("COLUMNS", "");
    return columns.matches("[1-9][0-9]{1,3}") ? Integer.parseInt(columns) : 120;
  }

  private static void write(String text) {
    System.err.writeBytes(text.getBytes(UTF_8));
    System.err.flush();
  }
}
