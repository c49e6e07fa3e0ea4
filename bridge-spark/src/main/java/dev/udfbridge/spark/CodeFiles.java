package dev.udfbridge.spark;

import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.PatternSyntaxException;

/**
 * Chooses the files that travel: a folder's Python files, and others only by name, since data and
 * secrets often lie beside code. Hidden folders and Python environments are not entered.
 */
final class CodeFiles extends SimpleFileVisitor<Path> {
  private static final int MAX_SEEN = 100_000;
  private static final long MAX_BYTES = 256L << 20;

  private final Path root;
  private final Map<String, PathMatcher> wanted = new LinkedHashMap<>();
  private final List<Path> chosen = new ArrayList<>();
  private int seen;
  private long bytes;

  private CodeFiles(Path root, List<String> globs) {
    this.root = root;
    for (String glob : globs) {
      try {
        wanted.put(glob, root.getFileSystem().getPathMatcher("glob:" + glob));
      } catch (PatternSyntaxException e) {
        throw new SetupException(
            "%s is no glob: %s. Write it as model.pkl or data/**."
                .formatted(glob, e.getDescription()),
            e);
      }
    }
  }

  /** The files, sorted, and relative to {@code root}. */
  static List<Path> in(Path root, List<String> globs) throws IOException {
    CodeFiles files = new CodeFiles(root, globs);
    Files.walkFileTree(root, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, files);
    files.wanted.forEach(
        (glob, matcher) -> {
          if (files.chosen.stream().noneMatch(matcher::matches)) {
            throw new SetupException(
                "No file in %s matches %s. Name it relative to that folder, outside hidden folders."
                    .formatted(root, glob));
          }
        });
    return files.chosen.stream().sorted().toList();
  }

  @Override
  public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
    count();
    if (folder.equals(root)) {
      return FileVisitResult.CONTINUE;
    }
    String name = folder.getFileName().toString();
    boolean skip =
        name.startsWith(".")
            || name.equals("__pycache__")
            || Files.exists(folder.resolve("pyvenv.cfg"))
            || Files.exists(folder.resolve("conda-meta"));
    return skip ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
  }

  @Override
  public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
    count();
    Path name = root.relativize(file);
    boolean travels =
        name.toString().endsWith(".py") || wanted.values().stream().anyMatch(m -> m.matches(name));
    if (travels && attributes.isRegularFile()) {
      chosen.add(name);
      bytes += attributes.size();
    }
    if (bytes > MAX_BYTES) {
      throw new SetupException(
          "The files to send from %s exceed %d MiB at %s. Send large ones with spark-submit --files."
              .formatted(root, MAX_BYTES >> 20, name));
    }
    return FileVisitResult.CONTINUE;
  }

  /** What cannot be listed, or has just gone, could not be imported either. */
  @Override
  public FileVisitResult visitFileFailed(Path file, IOException cause) throws IOException {
    boolean harmless =
        cause instanceof AccessDeniedException
            || cause instanceof NoSuchFileException
            || cause instanceof FileSystemLoopException;
    if (!harmless || file.equals(root)) {
      throw cause;
    }
    return FileVisitResult.CONTINUE;
  }

  private void count() {
    if (++seen > MAX_SEEN) {
      throw new SetupException(
          "%s holds more than %d files, too many to search for code. Give the module a folder of its own."
              .formatted(root, MAX_SEEN));
    }
  }
}
