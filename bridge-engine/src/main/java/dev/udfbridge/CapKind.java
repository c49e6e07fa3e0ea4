package dev.udfbridge;

/** What a memory cap counts, and who enforces it. All need Linux. */
public enum CapKind {
  /** Resident memory with that of child processes, mapped files aside. The JVM kills. */
  RESIDENT,
  /**
   * Each process's address space, touched or not, as {@code spark.executor.pyspark.memory} limits
   * it. Nothing is killed: an allocation fails, mostly as a {@code MemoryError}.
   */
  ADDRESS_SPACE,
  /** What the kernel charges to a cgroup v2 group, which must be delegated. The kernel kills. */
  CGROUP
}
