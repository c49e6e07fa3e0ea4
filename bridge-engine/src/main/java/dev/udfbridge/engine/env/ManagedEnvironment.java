package dev.udfbridge.engine.env;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A virtual environment that we build once and keep, named by its requirements. */
public final class ManagedEnvironment {
  private static final Logger LOG = LoggerFactory.getLogger(ManagedEnvironment.class);
  private static final String ADVICE =
      "Check the network and the requirements, or name an interpreter with --python.";

  private final String requirements;
  private final Path folder;

  public ManagedEnvironment(List<String> requirements, Path cache) {
    this.requirements = String.join("\n", requirements) + "\n";
    this.folder = cache.resolve("envs").resolve(Digest.of(this.requirements.getBytes(UTF_8)));
  }

  /** The user's cache folder for UDF Bridge. */
  public static Path defaultCache() {
    String cache = System.getenv("XDG_CACHE_HOME");
    String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    return (cache == null || cache.isEmpty() ? Path.of(home, ".cache") : Path.of(cache))
        .resolve("udf-bridge");
  }

  /** The environment's interpreter, after building it if need be. */
  public Path interpreter() {
    if (isReady()) {
      LOG.info("Using the Python environment in {}", folder);
      return python();
    }
    // The file lock keeps other JVMs out; within one JVM it would throw rather than wait.
    synchronized (ManagedEnvironment.class) {
      try (FileChannel file = FileChannel.open(lockFile(), CREATE, WRITE);
          FileLock lock = file.lock()) {
        if (!isReady()) {
          build();
        }
        return python();
      } catch (IOException e) {
        throw new SetupException(
            "Cannot make a Python environment in %s: %s. Set XDG_CACHE_HOME to a writable folder, or name an interpreter with --python."
                .formatted(folder, e),
            e);
      }
    }
  }

  private void build() throws IOException {
    LOG.info(
        "Making a Python environment with {} in {}. This happens once.",
        String.join(", ", requirements.lines().toList()),
        folder);
    Files.deleteIfExists(readyFile());
    Optional<String> uv = Programs.onPath("uv").map(Path::toString);
    run(
        uv.isPresent()
            ? List.of(uv.get(), "venv", "--allow-existing", "--no-project", folder.toString())
            : List.of("python3", "-m", "venv", "--clear", folder.toString()));
    String wanted = Files.writeString(folder.resolve("requirements.txt"), requirements).toString();
    String python = python().toString();
    run(
        uv.isPresent()
            ? List.of(uv.get(), "pip", "install", "--python", python, "-r", wanted)
            : List.of(python, "-m", "pip", "install", "--quiet", "-r", wanted));
    Files.createFile(readyFile());
  }

  private static void run(List<String> command) {
    Programs.run(command, ADVICE);
  }

  /** The interpreter is a link, which dangles once the Python that it came from is removed. */
  private boolean isReady() {
    return Files.exists(readyFile()) && Files.isExecutable(python());
  }

  private Path python() {
    return folder.resolve("bin/python");
  }

  private Path readyFile() {
    return folder.resolve("ready");
  }

  private Path lockFile() throws IOException {
    return Files.createDirectories(folder.resolveSibling(""))
        .resolve(folder.getFileName() + ".lock");
  }
}
