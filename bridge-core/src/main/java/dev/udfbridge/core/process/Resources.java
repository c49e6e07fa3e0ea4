package dev.udfbridge.core.process;

import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/** Copies folders out of the class path, since Python can import only from disk. */
public final class Resources {
  private Resources() {}

  /** Copies the folder that holds the resource {@code file}, with all below it, to a folder. */
  public static void copyFolderOf(URL file, Path target) throws IOException {
    if (file.openConnection() instanceof JarURLConnection connection) {
      connection.setUseCaches(false); // A cached jar is shared, and must not be closed.
      String name = connection.getEntryName();
      try (JarFile jar = connection.getJarFile()) {
        copy(jar, name.substring(0, name.lastIndexOf('/') + 1), target);
      }
    } else {
      try {
        copy(Path.of(file.toURI()).resolveSibling(""), target);
      } catch (URISyntaxException e) {
        throw new IOException(e);
      }
    }
  }

  private static void copy(JarFile jar, String prefix, Path target) throws IOException {
    for (JarEntry entry : Collections.list(jar.entries())) {
      if (!entry.isDirectory() && entry.getName().startsWith(prefix)) {
        Path file = target.resolve(entry.getName().substring(prefix.length())).normalize();
        if (file.startsWith(target)) {
          write(jar.getInputStream(entry), file);
        }
      }
    }
  }

  private static void copy(Path source, Path target) throws IOException {
    try (Stream<Path> files = Files.walk(source)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        write(Files.newInputStream(file), target.resolve(source.relativize(file)));
      }
    }
  }

  private static void write(InputStream content, Path file) throws IOException {
    try (content) {
      Files.createDirectories(file.resolveSibling(""));
      Files.copy(content, file, StandardCopyOption.REPLACE_EXISTING);
    }
  }
}
