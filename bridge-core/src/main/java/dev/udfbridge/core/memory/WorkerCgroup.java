package dev.udfbridge.core.memory;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

/** The control group of one worker, which the worker joins as it starts. */
record WorkerCgroup(Path folder) implements AutoCloseable {
  /** Takes ownership of the new group {@code folder}. */
  static WorkerCgroup limit(Path folder, long cap) throws IOException {
    WorkerCgroup group = new WorkerCgroup(folder);
    try {
      ProcFile.write(folder.resolve("memory.max"), Long.toString(cap));
      // Without this the kernel may kill only a child, and the function carry on with its absence.
      ProcFile.write(folder.resolve("memory.oom.group"), "1");
      if (Files.exists(folder.resolve("memory.swap.max"))) {
        ProcFile.write(folder.resolve("memory.swap.max"), "0");
      }
      return group;
    } catch (IOException e) {
      group.close();
      throw e;
    }
  }

  /** Whether the kernel has killed here because of this group's own limit. */
  boolean sawKill() {
    String events = ProcFile.text(folder.resolve("memory.events"));
    return ProcFile.number(events, "\noom ") > 0 && ProcFile.number(events, "\noom_kill ") > 0;
  }

  /** The group cannot go until its last process has, which takes a moment after a kill. */
  @Override
  public void close() {
    for (int i = 0; i < 200 && !folder.toFile().delete() && Files.exists(folder); i++) {
      LockSupport.parkNanos(5_000_000);
    }
  }
}
