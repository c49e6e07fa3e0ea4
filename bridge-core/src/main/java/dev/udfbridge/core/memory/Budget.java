package dev.udfbridge.core.memory;

import java.nio.file.Path;

/**
 * What all the workers of a pool may hold together.
 *
 * @param bytes the limit, or 0 for none
 * @param origin where the figure comes from, for messages
 * @param chosen whether the user set it
 */
public record Budget(long bytes, String origin, boolean chosen) {
  private static final long MOST_RESERVED = 512L << 20;

  /** What the container, or else the machine, leaves after this JVM. None without {@code /proc}. */
  public static Budget ofThisMachine() {
    return of(Path.of("/"), Runtime.getRuntime().maxMemory());
  }

  static Budget of(Path root, long heap) {
    long machine = ProcFile.kibibytes(ProcFile.text(root.resolve("proc/meminfo")), "MemTotal:");
    long total = Math.min(machine, CgroupMounts.containerLimit(root));
    long outsideHeap = Math.min(total / 10, MOST_RESERVED);
    // A heap that may take nearly everything seldom does, and must not rule Python out.
    long bytes = Math.max(total / 4, total - outsideHeap - Math.min(heap, total));
    String whose = total < machine ? "container" : "machine";
    return new Budget(
        bytes, "what the " + whose + "'s " + Bytes.show(total) + " leave after the JVM", false);
  }
}
