package dev.udfbridge.engine.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.udfbridge.core.process.Resources;
import dev.udfbridge.core.process.Workspace;
import dev.udfbridge.engine.env.Digest;
import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Where a module's code comes from. */
public sealed interface Code extends Serializable {
  /** The same before and after an edit. */
  String place();

  /** The place, and the content where that is known. */
  default String version() {
    return place();
  }

  /** The entries of a command's {@code code} that lead a worker to it. */
  Map<String, String> locate(Workspace workspace);

  record InFile(String path, String digest) implements Code {
    public static InFile read(Path path) {
      try {
        return new InFile(path.toAbsolutePath().toString(), Digest.of(Files.readAllBytes(path)));
      } catch (IOException e) {
        String why = Files.exists(path) ? e.toString() : "there is no such file";
        throw new SetupException("Cannot read the Python file " + path + ": " + why + ".", e);
      }
    }

    Path folder() {
      return Path.of(path).resolveSibling("");
    }

    @Override
    public String place() {
      return Path.of(path).normalize().toString();
    }

    @Override
    public String version() {
      return path + "@" + digest;
    }

    @Override
    public Map<String, String> locate(Workspace workspace) {
      return at(Path.of(path));
    }
  }

  record Named(String place) implements Code {
    @Override
    public Map<String, String> locate(Workspace workspace) {
      return Map.of("module", place);
    }
  }

  record Text(String text, String place) implements Code {
    public Text(String text) {
      this(text, "source@" + Digest.of(text.getBytes(UTF_8)));
    }

    @Override
    public Map<String, String> locate(Workspace workspace) {
      return unpacked(this, "udfs.py", workspace, file -> Files.write(file, text.getBytes(UTF_8)));
    }
  }

  record Resource(String name, URL url) implements Code {
    public static Resource find(String path) {
      String name = path.startsWith("/") ? path.substring(1) : path;
      ClassLoader context = Thread.currentThread().getContextClassLoader();
      URL url = (context == null ? Code.class.getClassLoader() : context).getResource(name);
      if (url == null || !name.endsWith(".py")) {
        throw new SetupException(
            "The class path has no Python file %s. Name it from the root, as in scoring/model.py."
                .formatted(name));
      }
      return new Resource(name, url);
    }

    @Override
    public String place() {
      return url.toString();
    }

    @Override
    public Map<String, String> locate(Workspace workspace) {
      return unpacked(this, name.substring(name.lastIndexOf('/') + 1), workspace, this::copyTo);
    }

    /** Another JVM has the file elsewhere. */
    private Object readResolve() {
      return find(name);
    }

    private void copyTo(Path file) throws IOException {
      if (name.contains("/")) {
        Resources.copyFolderOf(url, file.resolveSibling(""));
        return;
      }
      try (InputStream content = url.openStream()) {
        Files.copy(content, file);
      }
    }
  }

  /** Writes a module's file, and perhaps others beside it. */
  interface Writer {
    void write(Path file) throws IOException;
  }

  private static Map<String, String> unpacked(
      Code code, String name, Workspace workspace, Writer writer) {
    synchronized (workspace) {
      Path folder = workspace.resolve(Digest.of(code.place().getBytes(UTF_8)));
      Path file = folder.resolve(name);
      try {
        if (!Files.exists(file)) {
          Files.createDirectories(folder);
          writer.write(file);
        }
      } catch (IOException e) {
        file.toFile().delete(); // Its presence would say that the folder is whole.
        throw Workspace.failure(e);
      }
      return at(file);
    }
  }

  private static Map<String, String> at(Path file) {
    return Map.of("root", file.resolveSibling("").toString(), "file", file.toString());
  }
}
