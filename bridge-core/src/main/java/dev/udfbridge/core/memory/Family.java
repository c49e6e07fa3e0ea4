package dev.udfbridge.core.memory;

import static dev.udfbridge.core.memory.Bytes.MIB;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The processes that a worker has started. One that was seen stays counted if it is orphaned. */
final class Family implements AutoCloseable {
  /** Sharing is counted again after this many times as long as the last count took. */
  private static final int REST = 50;

  private static final long SEARCH_NANOS = 160_000_000;

  private static final long LONGEST_VFORK_NANOS = 500_000_000;

  private static final class Child {
    final ProcFile status;
    final long foundAt = System.nanoTime();
    int sightings;

    Child(long pid) {
      status = new ProcFile(proc(pid, "status"));
    }
  }

  private final long worker;
  private final ProcFile firstThreadsChildren;
  private final Map<Long, Child> children = new HashMap<>();
  private long searchedAt = System.nanoTime();
  private long watchdog;
  private long countedAtSum;
  private long counted;
  private long recountAt = System.nanoTime();

  Family(long worker) {
    this.worker = worker;
    this.firstThreadsChildren = new ProcFile(proc(worker, "task/" + worker + "/children"));
  }

  static Path proc(long pid, String file) {
    return Path.of("/proc/" + pid + "/" + file);
  }

  /** Looks for new processes: the first thread's each time, and now and then everyone's. */
  void search() {
    adopt(firstThreadsChildren.read());
    long now = System.nanoTime();
    if (now - searchedAt > (children.isEmpty() ? SEARCH_NANOS : SEARCH_NANOS / 8)) {
      searchedAt = now;
      searchThreads(worker);
      List.copyOf(children.keySet()).forEach(this::searchThreads);
    }
  }

  private void searchThreads(long pid) {
    String[] threads = proc(pid, "task").toFile().list();
    for (String thread : Objects.requireNonNullElse(threads, new String[0])) {
      adopt(ProcFile.text(proc(pid, "task/" + thread + "/children")));
    }
  }

  private void adopt(String pids) {
    for (int from = 0, to; (to = pids.indexOf(' ', from)) > 0; from = to + 1) {
      long pid = Long.parseLong(pids, from, to, 10);
      if (watchdog == 0 && ProcFile.text(proc(pid, "cmdline")).contains("udf-bridge-watchdog")) {
        watchdog = pid;
      }
      if (pid != watchdog) {
        children.computeIfAbsent(pid, Child::new);
      }
    }
  }

  /** What the worker and its children hold. A figure above {@code limit} is counted twice over. */
  long held(Status own, long limit) {
    if (children.isEmpty()) {
      return own.held();
    }
    List<Long> members = new ArrayList<>(List.of(worker));
    long sum = own.held();
    for (long pid : List.copyOf(children.keySet())) {
      long held = heldBy(pid, own);
      sum += held;
      if (held > 0) {
        members.add(pid);
      }
    }
    return members.size() == 1 ? sum : Math.max(own.held(), withoutSharing(members, sum, limit));
  }

  private long heldBy(long pid, Status parent) {
    Child child = Objects.requireNonNull(children.get(pid));
    String text = child.status.read();
    if (text.isEmpty() || pid == watchdog) {
      child.status.close();
      children.remove(pid);
      return 0;
    }
    // Between vfork and exec a child shows its parent's memory as its own, even in its shares.
    Status status = Status.parse(text);
    boolean twin =
        status.held() == parent.held()
            && status.reserved() == parent.reserved()
            && System.nanoTime() - child.foundAt < LONGEST_VFORK_NANOS;
    return twin || child.sightings++ == 0 ? 0 : status.held();
  }

  /** Forks share pages. Counting each one's share takes milliseconds, so it is done sparingly. */
  private long withoutSharing(List<Long> members, long sum, long limit) {
    long start = System.nanoTime();
    if (Math.abs(sum - countedAtSum) > 4 * MIB || start - recountAt > 0 || counted > limit) {
      counted = shares(members);
      if (counted > limit) {
        // A fork that ends during a count leaves its share to those not yet counted.
        counted = Math.min(counted, shares(members));
      }
      countedAtSum = sum;
      recountAt = start + REST * (System.nanoTime() - start);
    }
    return counted;
  }

  private static long shares(List<Long> members) {
    long sum = 0;
    for (long pid : members) {
      String text = ProcFile.text(proc(pid, "smaps_rollup"));
      sum +=
          text.contains("Pss_Anon:")
              ? ProcFile.kibibytes(text, "Pss_Anon:") + ProcFile.kibibytes(text, "Pss_Shmem:")
              : Status.parse(ProcFile.text(proc(pid, "status"))).held();
    }
    return sum;
  }

  /** Kills the known children, of which some may have left the worker's process group. */
  void kill() {
    children.forEach(
        (pid, child) -> {
          if (!child.status.read().isEmpty()) {
            ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly);
          }
        });
  }

  @Override
  public void close() {
    firstThreadsChildren.close();
    children.values().forEach(child -> child.status.close());
    children.clear();
  }
}
