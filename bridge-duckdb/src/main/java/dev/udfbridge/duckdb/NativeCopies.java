package dev.udfbridge.duckdb;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.arrow.c.jni.JniLoader;
import org.slf4j.LoggerFactory;

/**
 * DuckDB and Arrow each unpack a native library into the temporary folder, and delete it only at a
 * normal exit: every killed JVM would leave 70 MB there. A library that is loaded needs no file.
 */
final class NativeCopies {
  private static final String NAMES = ".*/(libduckdb_java[0-9]+\\.so|jnilib-[0-9]+\\.tmp)";

  private NativeCopies() {}

  /** Call once DuckDB has started. */
  static void unlink() {
    JniLoader.get().ensureLoaded();
    try (Stream<String> mapped =
        Files.lines(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1)) {
      mapped
          .filter(line -> line.contains("/"))
          .map(line -> line.substring(line.indexOf('/')))
          .filter(path -> path.matches(NAMES))
          .distinct()
          .forEach(path -> new File(path).delete());
    } catch (IOException | UncheckedIOException e) {
      LoggerFactory.getLogger(NativeCopies.class).debug("Native libraries stay until exit", e);
    }
  }
}
