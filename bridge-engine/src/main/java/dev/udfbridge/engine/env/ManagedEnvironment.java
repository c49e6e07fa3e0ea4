package dev.udfbridge.engine.env;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.udfbridge.error.SetupException;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A virtual environment that we build once and keep, named by its requirements. */
public final class ManagedEnvironment {
  private static final Logger LOG = LoggerFactory.getLogger(ManagedEnvironment.class);
  private static final String READY = "ready";
  private static final String ADVICE =
      "Check the network and the requirements, or name an interpreter with --python.";
  private static final String CHECK_VERSION =
      """
      import platform, sys
      from pip._vendor.packaging.specifiers import SpecifierSet
      if platform.python_version() not in SpecifierSet(sys.argv[1]):
          sys.exit(f"The script needs Python {sys.argv[1]}, but has {platform.python_version()}.")
      """;

  private final Requirements requirements;
  private final Path folder;

  public ManagedEnvironment(Requirements requirements, Path cache) {
    this.requirements = requirements;
    this.folder = cache.toAbsolutePath().resolve("envs").resolve(requirements.key());
  }

  /** The user's cache folder for UDF Bridge. */
  public static Path defaultCache() {
    String cache = System.getenv("XDG_CACHE_HOME");
    String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    return (cache == null || cache.isEmpty() ? Path.of(home, ".cache") : Path.of(cache))
        .resolve("udf-bridge");
  }

  /** The environments that have been built in a cache. */
  public static List<Path> builtIn(Path cache) {
    File[] folders = cache.resolve("envs").toFile().listFiles(f -> new File(f, READY).exists());
    return folders == null ? List.of() : Arrays.stream(folders).map(File::toPath).sorted().toList();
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
    LOG.info("Making a Python environment with {} in {}. This happens once.", requirements, folder);
    Files.deleteIfExists(readyFile());
    Optional<Path> uv = Programs.onPath("uv");
    if (uv.isPresent()) {
      buildWithUv(uv.get().toAbsolutePath().toString());
    } else {
      buildWithPip();
    }
    Files.createFile(readyFile());
  }

  private void buildWithUv(String uv) throws IOException {
    String version = requirements.python() == null ? ">=3.10" : requirements.python() + ",>=3.10";
    run(uv, "venv", "--allow-existing", "--no-project", "--python=" + version, folder.toString());
    run(uv, "pip", "install", "--python", python().toString(), "-r", requirements.writeIn(folder));
  }

  private void buildWithPip() throws IOException {
    String python = python().toString();
    run("python3", "-m", "venv", "--clear", folder.toString());
    if (requirements.python() != null) {
      Path check = Files.writeString(folder.resolve("check_version.py"), CHECK_VERSION);
      Programs.run(
          List.of(python, check.toString(), requirements.python()),
          "Put a fitting python3 first on the PATH, or install uv, which fetches one.");
    }
    run(python, "-m", "pip", "install", "--quiet", "-r", requirements.writeIn(folder));
  }

  private void run(String... command) {
    Programs.run(List.of(command), requirements.workingFolder(), ADVICE);
  }

  @Override
  public String toString() {
    return folder.toString();
  }

  /** The interpreter is a link, which dangles once the Python that it came from is removed. */
  private boolean isReady() {
    return Files.exists(readyFile()) && Files.isExecutable(python());
  }

  private Path python() {
    return folder.resolve("bin/python");
  }

  private Path readyFile() {
    return folder.resolve(READY);
  }

  private Path lockFile() throws IOException {
    return Files.createDirectories(folder.resolveSibling(""))
        .resolve(folder.getFileName() + ".lock");
  }
}
