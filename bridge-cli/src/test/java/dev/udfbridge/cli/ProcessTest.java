package dev.udfbridge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What only a JVM of its own can show: its standard streams, and its death. */
class ProcessTest extends CommandFixture {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  /** A shell's background jobs ignore SIGINT and pass that on, which a terminal would not. */
  private static final String WITH_SIGINT =
      """
      import os, signal, sys
      signal.signal(signal.SIGINT, signal.SIG_DFL)
      os.execv(sys.argv[1], sys.argv[1:])
      """;

  private Path temporary;
  private Process jvm;

  private void start(String line) throws IOException {
    temporary = Files.createDirectory(folder.resolve("tmp"));
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getenv().getOrDefault("UDF_BRIDGE_PYTHON", "python3"),
                "-c",
                WITH_SIGINT,
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + temporary,
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
    command.addAll(words(line));
    jvm = new ProcessBuilder(command).redirectError(folder.resolve("errors").toFile()).start();
  }

  @AfterEach
  void endJvm() {
    jvm.destroyForcibly();
  }

  @Test
  void aPipeGetsCsvAndTheFunctionsPrintingGoesToStandardError() throws Exception {
    start("run @sales.csv --udf @udfs.py:label --as shop");
    assertThat(jvm.inputReader(UTF_8).lines())
        .containsExactly("shop,day,amount", "york!,2,10", "bath!,1,5", "york!,1,30");
    assertThat(jvm.waitFor()).isZero();
    assertThat(folder.resolve("errors")).content().contains("printed by the function");
    assertThat(namesIn(temporary)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "KILL, 137, out.csv",
    "KILL, 137, out.parquet",
    "INT, 130, out.parquet",
    "TERM, 143, out.arrow"
  })
  void aSignalLeavesNothingBehind(String signal, int status, String name) throws Throwable {
    Path results = Files.createDirectory(folder.resolve("results"));
    Path older = Files.writeString(results.resolve(name), "older");
    start(
        "run @sales.csv --udf @udfs.py:hangs --max-records-per-batch 1 --output @results/" + name);
    assertSoon(() -> assertThat(folder.resolve("hanging")).exists());
    List<ProcessHandle> descendants = jvm.descendants().toList();
    assertThat(commandsOf(descendants)).anyMatch(command -> command.endsWith("sleep 600"));

    new ProcessBuilder("/bin/sh", "-c", "kill -s " + signal + " " + jvm.pid()).start().waitFor();
    assertThat(jvm.waitFor()).isEqualTo(status);
    assertSoon(() -> assertThat(commandsOf(descendants)).isEmpty());
    assertSoon(() -> assertThat(namesIn(results)).containsExactly(name));
    assertSoon(() -> assertThat(namesIn(temporary)).isEmpty());
    assertThat(older).hasContent("older");
  }

  /** A zombie has no command. It counts as gone, as some containers never reap orphans. */
  private static List<String> commandsOf(List<ProcessHandle> processes) {
    return processes.stream().flatMap(process -> process.info().commandLine().stream()).toList();
  }

  private static void assertSoon(ThrowingCallable assertion) throws Throwable {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (catchThrowable(assertion) != null && System.nanoTime() < deadline) {
      Thread.sleep(20);
    }
    assertion.call();
  }
}
