package dev.udfbridge.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.StorageException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpillFileTest {
  @AutoClose private final BufferAllocator allocator = new RootAllocator();
  @TempDir Path folder;

  private static long write(SpillFile file, List<List<Object>> rows, BufferAllocator allocator) {
    try (Batch batch = Sample.batch(rows, allocator)) {
      return file.write(batch);
    }
  }

  @Test
  void batchesComeBackInAnyOrderAndTheFileIsNeverSeen() {
    List<List<Object>> large = Collections.nCopies(5000, Sample.ROWS.get(0));
    try (SpillFile file = new SpillFile(folder, Sample.FIELDS, allocator)) {
      long first = write(file, Sample.ROWS, allocator);
      assertThat(Sample.rowsOf(file.read(first))).isEqualTo(Sample.ROWS);
      long second = write(file, large, allocator);
      assertThat(Sample.rowsOf(file.read(second))).isEqualTo(large);
      assertThat(Sample.rowsOf(file.read(first))).isEqualTo(Sample.ROWS);
      assertThat(file.size()).isGreaterThan(second);
      assertThat(folder).isEmptyDirectory();
    }
  }

  @Test
  void aMissingFolderIsNamed() {
    assertThatThrownBy(() -> new SpillFile(folder.resolve("absent"), Sample.FIELDS, allocator))
        .isInstanceOf(StorageException.class)
        .hasMessageContainingAll("absent", "--spill-folder");
  }

  @Test
  void anInterruptIsACancellationAndNoFaultOfTheDisk() {
    try (SpillFile file = new SpillFile(folder, Sample.FIELDS, allocator)) {
      Thread.currentThread().interrupt();
      Throwable thrown = catchThrowable(() -> write(file, Sample.ROWS, allocator));
      assertThat(Thread.interrupted()).isTrue();
      assertThat(thrown).isInstanceOf(CancelledException.class);
    }
  }

  /** A limit on the size of files stands in for a full disk, which would need a mount. */
  @Test
  void aFullDiskIsReported() throws Exception {
    Process child =
        new ProcessBuilder(
                "/bin/sh",
                "-c",
                "ulimit -f 1024 && exec \"$@\"",
                "sh",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                FillsTheDisk.class.getName(),
                folder.toString())
            .redirectErrorStream(true)
            .start();
    assertThat(child.getInputStream().readAllBytes())
        .asString(UTF_8)
        .contains("StorageException: Cannot spill to " + folder, "Free some space")
        .doesNotContain("leaked");
    assertThat(child.waitFor()).isEqualTo(1);
    assertThat(folder).isEmptyDirectory();
  }

  static final class FillsTheDisk {
    private FillsTheDisk() {}

    public static void main(String[] args) {
      try (BufferAllocator allocator = new RootAllocator();
          SpillFile file = new SpillFile(Path.of(args[0]), Sample.FIELDS, allocator)) {
        while (file.size() < 4 << 20) {
          write(file, Sample.ROWS, allocator);
        }
      }
    }
  }
}
