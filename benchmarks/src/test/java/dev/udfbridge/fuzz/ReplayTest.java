package dev.udfbridge.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Runs the fuzzers' seeds and the kept inputs, each of which lies in its target's folder. */
class ReplayTest {
  /** A seed that is refused at its first byte would leave the fuzzer nothing to explore. */
  @Test
  void everyTargetHasSeedsAndTakesTheValidOnes(@TempDir Path folder) throws Exception {
    String python = Objects.requireNonNullElse(System.getenv("UDF_BRIDGE_PYTHON"), "python3");
    Process writer =
        new ProcessBuilder(python, "fuzz_seeds.py", folder.toString())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    assertThat(writer.waitFor()).isZero();

    List<Path> seeds = files(folder);
    assertThat(seeds).map(ReplayTest::target).contains(Target.values());
    for (Path seed : seeds) {
      boolean valid = seed.getFileName().toString().startsWith("valid");
      assertThat(accepts(seed)).as("%s", folder.relativize(seed)).isEqualTo(valid);
    }
  }

  @TestFactory
  Stream<DynamicTest> findingsEndInDocumentedWays() throws IOException {
    return files(Path.of("src/test/findings")).stream()
        .map(
            input ->
                dynamicTest(
                    input.toString(),
                    () ->
                        assertThatNoException().as("%s", input).isThrownBy(() -> accepts(input))));
  }

  private static boolean accepts(Path input) throws IOException {
    return target(input).accepts(Files.readAllBytes(input));
  }

  private static Target target(Path input) {
    return Target.named(input.getParent().getFileName().toString());
  }

  private static List<Path> files(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.filter(Files::isRegularFile).sorted().toList();
    }
  }
}
