package dev.udfbridge.duckdb;

import dev.udfbridge.error.InputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * The files that an input names, in name order. They are of one format, and there is at least one.
 */
record InputFiles(Format format, List<Path> paths) {
  private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");

  /** Takes {@code input} as a file if there is one, else as a folder, else as a glob. */
  static InputFiles find(String input) {
    List<Path> paths;
    try {
      paths = list(input);
    } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
      throw Failures.unreadable(input, e);
    }
    if (paths.isEmpty()) {
      throw new InputException(
          "Found no %s file at %s. Check the path.".formatted(Format.CHOICES, input));
    }
    Format format = formatOf(paths.get(0));
    for (Path path : paths) {
      if (formatOf(path) != format) {
        throw new InputException(
            "%s and %s are in different formats. Choose files of one format with a glob."
                .formatted(paths.get(0), path));
      }
    }
    return new InputFiles(format, paths);
  }

  private static List<Path> list(String input) throws IOException {
    Path path = Path.of(input);
    if (Files.isDirectory(path)) {
      return walk(path, Integer.MAX_VALUE, file -> Format.of(file).isPresent());
    } else if (Files.isRegularFile(path)) {
      return List.of(path);
    } else if (Files.exists(path)) {
      throw new InputException(
          "%s is a pipe or a device, which cannot be read twice. Save it to a file first."
              .formatted(input));
    } else if (WILDCARD.matcher(input).find()) {
      return glob(path);
    }
    throw new InputException("The input %s does not exist. Check the path.".formatted(input));
  }

  private static List<Path> glob(Path pattern) throws IOException {
    Path parent = pattern.getParent();
    while (parent != null && !Files.isDirectory(parent)) {
      parent = parent.getParent();
    }
    Path folder = parent == null ? Path.of("") : parent;
    Path rest = pattern.subpath(parent == null ? 0 : parent.getNameCount(), pattern.getNameCount());
    // In a shell **/ also stands for no folder at all; in Java it does not.
    String glob = rest.toString().replace("**/", "{**/,}");
    PathMatcher matcher = pattern.getFileSystem().getPathMatcher("glob:" + glob);
    int depth = glob.contains("**") ? Integer.MAX_VALUE : rest.getNameCount();
    return walk(folder, depth, matcher::matches);
  }

  private static List<Path> walk(Path folder, int depth, Predicate<Path> wanted)
      throws IOException {
    try (Stream<Path> all = Files.walk(folder, depth, FileVisitOption.FOLLOW_LINKS)) {
      return all.filter(Files::isRegularFile)
          .map(folder::relativize)
          .filter(file -> !isHidden(file) && wanted.test(file))
          .sorted()
          .map(folder::resolve)
          .toList();
    }
  }

  // Spark leaves _SUCCESS, _temporary and .crc files beside its data.
  private static boolean isHidden(Path relative) {
    return StreamSupport.stream(relative.spliterator(), false)
        .anyMatch(name -> name.toString().matches("\\..*|_[^=]*"));
  }

  private static Format formatOf(Path file) {
    return Format.of(file)
        .orElseThrow(
            () ->
                new InputException(
                    "The format of %s is unknown. Give it the extension %s."
                        .formatted(file, Format.CHOICES)));
  }
}
