package dev.udfbridge.core.memory;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Finds this JVM's control groups. It only reads. {@code root} is the file system's root. */
final class CgroupMounts {
  /** A group's folder, and the highest of its ancestors that is mounted. */
  record Place(Path folder, Path top) {}

  private CgroupMounts() {}

  /** The JVM's group in the version 2 tree. */
  static Optional<Place> unified(Path root) {
    return find(root, "cgroup2", "");
  }

  /** The least memory limit on the JVM's group or above it, which the JDK would miss. */
  static long containerLimit(Path root) {
    return Math.min(
        least(unified(root), "memory.max"),
        least(find(root, "cgroup", "memory"), "memory.limit_in_bytes"));
  }

  private static long least(Optional<Place> place, String file) {
    long least = Long.MAX_VALUE;
    Path folder = place.map(Place::folder).orElse(null);
    for (; folder != null && folder.startsWith(place.get().top); folder = folder.getParent()) {
      String limit = ProcFile.text(folder.resolve(file)).strip();
      least = limit.matches("[0-9]{1,18}") ? Math.min(least, Long.parseLong(limit)) : least;
    }
    return least;
  }

  private static Optional<Place> find(Path root, String type, String controller) {
    return ProcFile.text(root.resolve("proc/self/cgroup"))
        .lines()
        .map(line -> line.split(":", 3))
        .filter(fields -> fields.length == 3 && lists(fields[1], controller))
        .findFirst()
        .flatMap(fields -> locate(root, type, controller, Path.of(fields[2])));
  }

  /**
   * A line of mountinfo has the mounted group fourth and its folder fifth, and ends with its kind.
   */
  private static Optional<Place> locate(Path root, String type, String controller, Path group) {
    return ProcFile.text(root.resolve("proc/self/mountinfo"))
        .lines()
        .filter(line -> line.contains(" - " + type + " "))
        .map(line -> line.split(" ", -1))
        .filter(fields -> controller.isEmpty() || lists(fields[fields.length - 1], controller))
        .filter(fields -> group.startsWith(fields[3]))
        .findFirst()
        .map(
            fields -> {
              Path top = root.resolve(fields[4].substring(1));
              return new Place(top.resolve(Path.of(fields[3]).relativize(group)), top);
            });
  }

  private static boolean lists(String commaSeparated, String name) {
    return List.of(commaSeparated.split(",", -1)).contains(name);
  }
}
