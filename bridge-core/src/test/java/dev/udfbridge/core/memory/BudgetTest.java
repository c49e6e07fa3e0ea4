package dev.udfbridge.core.memory;

import static dev.udfbridge.core.memory.Bytes.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BudgetTest {
  private static final String MEMINFO = "MemTotal:       16777216 kB\nMemFree: 5 kB\n";

  /** Writes pairs of a path and its content. */
  private static Path system(Path root, String... files) throws IOException {
    for (int i = 0; i < files.length; i += 2) {
      Path file = root.resolve(files[i]);
      Files.createDirectories(file.resolveSibling(""));
      Files.writeString(file, files[i + 1]);
    }
    return root;
  }

  @Test
  void aMachineLeavesWhatTheJvmCannotTake(@TempDir Path root) throws IOException {
    Budget budget = Budget.of(system(root, "proc/meminfo", MEMINFO), 4096 * MIB);
    assertThat(budget.bytes()).isEqualTo((16384 - 4096 - 512) * MIB);
    assertThat(budget.origin()).contains("machine");
  }

  @Test
  void aLimitAboveTheJvmsOwnGroupCounts(@TempDir Path root) throws IOException {
    system(
        root,
        "proc/meminfo",
        MEMINFO,
        "proc/self/cgroup",
        "0::/pod/app\n",
        "proc/self/mountinfo",
        "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n",
        "sys/fs/cgroup/pod/memory.max",
        1000 * MIB + "\n",
        "sys/fs/cgroup/pod/app/memory.max",
        "max\n");
    assertThat(Budget.of(root, 250 * MIB).bytes()).isEqualTo(650 * MIB);
    assertThat(Budget.of(root, 250 * MIB).origin()).contains("container's 1000 MiB");
    assertThat(Budget.of(root, Long.MAX_VALUE).bytes()).isEqualTo(250 * MIB);
  }

  @Test
  void aVersionOneContainerSeesItsGroupAsTheTop(@TempDir Path root) throws IOException {
    system(
        root,
        "proc/meminfo",
        MEMINFO,
        "proc/self/cgroup",
        "5:cpu:/other\n4:memory:/docker/a1\n0::/\n",
        "proc/self/mountinfo",
        "31 30 0:27 /docker/a1 /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n",
        "sys/fs/cgroup/memory/memory.limit_in_bytes",
        2000 * MIB + "\n");
    assertThat(Budget.of(root, 500 * MIB).bytes()).isEqualTo(1300 * MIB);
  }

  @Test
  void thereIsNoneWithoutProc(@TempDir Path root) {
    assertThat(Budget.of(root, MIB).bytes()).isZero();
  }
}
