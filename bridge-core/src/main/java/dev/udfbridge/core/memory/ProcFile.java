package dev.udfbridge.core.memory;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A small file of the kernel's, kept open: that halves the cost of a read, and ties it to one
 * process even if the pid is used again. It uses no channel, which an interrupt would close.
 */
final class ProcFile implements AutoCloseable {
  private byte[] buffer = new byte[4096];
  private @Nullable RandomAccessFile file;

  ProcFile(Path path) {
    try {
      file = new RandomAccessFile(path.toFile(), "r");
    } catch (IOException gone) {
      file = null;
    }
  }

  /** The present content, or "" once the process has gone. */
  String read() {
    try {
      while (file != null) {
        file.seek(0);
        int size = file.read(buffer);
        if (size < buffer.length) {
          return new String(buffer, 0, Math.max(0, size), ISO_8859_1);
        }
        buffer = new byte[2 * size];
      }
    } catch (IOException gone) {
      close();
    }
    return "";
  }

  /** The content of a file, or "" if it cannot be read. */
  static String text(Path path) {
    try (var in = new FileInputStream(path.toFile())) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      return "";
    }
  }

  static void write(Path path, String text) throws IOException {
    try (var out = new FileOutputStream(path.toFile())) {
      out.write(text.getBytes(UTF_8));
    }
  }

  /** The bytes on a line such as {@code RssAnon: 116 kB}, or 0. */
  static long kibibytes(String text, String name) {
    return number(text, name) << 10;
  }

  /** The number that follows {@code name}, or 0. */
  static long number(String text, String name) {
    int at = text.indexOf(name);
    long number = 0;
    for (int i = at + name.length(); at >= 0 && i < text.length() && text.charAt(i) != '\n'; i++) {
      int digit = text.charAt(i) - '0';
      number = digit >= 0 && digit <= 9 ? 10 * number + digit : number;
    }
    return number;
  }

  @Override
  public void close() {
    try (RandomAccessFile open = file) {
      file = null;
    } catch (IOException e) {
      // Nothing was written, so nothing is lost.
    }
  }
}
