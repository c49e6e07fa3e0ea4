package dev.udfbridge.core.memory;

import dev.udfbridge.error.SetupException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cgroup v2 group that this user may divide, with a group below it for each worker. */
final class DelegatedCgroup {
  private static final String JVM_LEAF = "udf-bridge-jvm";
  private static final Pattern WORKER = Pattern.compile("udf-bridge-([0-9]{1,9})-[0-9]+");

  private final Path folder;

  private DelegatedCgroup(Path folder) {
    this.folder = folder;
  }

  /**
   * Makes {@code chosen}, or else the JVM's own group, ready for workers.
   *
   * @throws SetupException if it is not delegated. Nothing has been written then.
   */
  static DelegatedCgroup open(@Nullable Path chosen) {
    Path folder = chosen == null ? ownGroup() : chosen.toAbsolutePath();
    if (!hasMemory(folder.resolve("cgroup.controllers"))) {
      throw refusal(folder + " is no cgroup v2 group with the memory controller", null);
    }
    if (!Files.isWritable(folder) || !Files.isWritable(folder.resolve("cgroup.procs"))) {
      throw refusal("this user may not change " + folder, null);
    }
    DelegatedCgroup group = new DelegatedCgroup(folder);
    try {
      group.enableMemory();
    } catch (IOException e) {
      throw refusal("the kernel would not divide " + folder + " (" + e.getMessage() + ")", e);
    }
    group.removeLeftovers();
    return group;
  }

  private static Path ownGroup() {
    Path own =
        CgroupMounts.unified(Path.of("/"))
            .orElseThrow(() -> refusal("no cgroup v2 tree is mounted", null))
            .folder();
    return own.endsWith(JVM_LEAF) ? own.resolveSibling("") : own;
  }

  private static boolean hasMemory(Path controllers) {
    return List.of(ProcFile.text(controllers).strip().split(" ", -1)).contains("memory");
  }

  /** A group that holds processes cannot hand a controller down, so ours move to a leaf first. */
  private void enableMemory() throws IOException {
    Path control = folder.resolve("cgroup.subtree_control");
    if (hasMemory(control)) {
      return;
    }
    List<String> members = ProcFile.text(folder.resolve("cgroup.procs")).lines().toList();
    if (!ourProcesses().containsAll(members)) {
      throw refusal(folder + " holds other processes than this JVM", null);
    }
    for (String pid : members) {
      Path leaf = Files.createDirectories(folder.resolve(JVM_LEAF));
      ProcFile.write(leaf.resolve("cgroup.procs"), pid);
    }
    ProcFile.write(control, "+memory");
  }

  private static Set<String> ourProcesses() {
    return Stream.concat(Stream.of(ProcessHandle.current()), ProcessHandle.current().descendants())
        .map(process -> Long.toString(process.pid()))
        .collect(Collectors.toSet());
  }

  /** A JVM that was killed leaves empty groups. The kernel removes none that is in use. */
  private void removeLeftovers() {
    for (File group : Objects.requireNonNullElse(folder.toFile().listFiles(), new File[0])) {
      Matcher name = WORKER.matcher(group.getName());
      if (name.matches() && ProcessHandle.of(Long.parseLong(name.group(1))).isEmpty()) {
        group.delete();
      }
    }
  }

  /** A group for one worker, which the caller closes. */
  WorkerCgroup newGroup(long cap) {
    try {
      String prefix = "udf-bridge-" + ProcessHandle.current().pid() + "-";
      return WorkerCgroup.limit(Files.createTempDirectory(folder, prefix), cap);
    } catch (IOException e) {
      throw refusal("no group can be made in " + folder + " (" + e.getMessage() + ")", e);
    }
  }

  private static SetupException refusal(String reason, @Nullable IOException cause) {
    return new SetupException(
        "A cgroup cap cannot be enforced: %s. Start the JVM in a delegated group of its own, as `systemd-run --user --scope -p Delegate=yes COMMAND` does, or name such a group with --cgroup. The resident cap needs neither."
            .formatted(reason),
        cause);
  }
}
