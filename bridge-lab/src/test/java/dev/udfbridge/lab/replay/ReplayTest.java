package dev.udfbridge.lab.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.Bridge;
import dev.udfbridge.Mode;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Serializer;
import dev.udfbridge.Step;
import dev.udfbridge.Udf;
import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayTest {
  private static final String SOURCE =
      """
      import os
      def row(n, at):
          if n == 6: raise KeyError(f"{at} is {at.timestamp()}")
          return n
      def crash(n):
          if n == 6: os.kill(os.getpid(), 9)
          return n
      def scalar(n):
          if 6 in n.values: raise KeyError(f"saw {n.tolist()}")
          return n
      def pair(n):
          if {5, 6} <= {*n}: raise KeyError
          return n
      def iterator(batches): yield from map(scalar, batches)
      def frame(rows): return rows.assign(n=scalar(rows.n))[["n"]]
      def total(n): return int(scalar(n).sum())
      """;

  @TempDir static Path home;
  @TempDir Path folder;
  private static Bridge bridge;
  private static PythonModule code;

  @BeforeAll
  static void start() throws IOException {
    bridge =
        Bridge.builder().workers(1).maxRecordsPerBatch(4).timeZone(ZoneId.of("+09:00")).build();
    code = PythonModule.file(Files.writeString(home.resolve("faulty.py"), SOURCE));
  }

  @AfterAll
  static void close() {
    bridge.close();
  }

  private static Pipeline rows(int count) {
    return bridge.fromRows(
        "n int, pair int, large int, at timestamp",
        IntStream.range(0, count).mapToObj(n -> List.of(n, n / 2, n / 6, Instant.EPOCH)).toList());
  }

  private Replay replay(Step step, Path... files) {
    return Replay.of(bridge, rows(20).apply(step), folder.resolve("saved"), List.of(files))
        .orElseThrow();
  }

  private static String run(Replay replay, String typed, String... options) throws IOException {
    List<String> command = new ArrayList<>(List.of(replay.python(), "-E", "" + replay.script()));
    command.addAll(List.of(options));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    try (var keyboard = process.getOutputStream()) {
      keyboard.write(typed.getBytes(UTF_8));
    }
    return new String(process.getInputStream().readAllBytes(), UTF_8);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          scalar; SCALAR; ; saw [4, 5, 6, 7]
          iterator; ITERATOR; ; saw [4, 5, 6, 7]
          frame; GROUPED_MAP; pair; saw [6, 7]
          total; GROUPED_AGG; large; saw [6, 7, 8, 9, 10, 11]
          """)
  void rerunsTheFailedBatchOrGroup(String name, Mode mode, String key, String expected)
      throws IOException {
    Udf udf = code.udf(name).mode(mode).on("n").returns(name.equals("frame") ? "n int" : "int");
    Replay replay = replay(Step.of(udf).groupBy(key == null ? List.of() : List.of(key)));
    assertThat(replay.failure()).hasMessageContaining(expected);
    assertThat(run(replay, "")).contains(expected);
  }

  @Test
  void opensTheDebuggerOnTheSameArgumentsEvenIfTheFileIsGone() throws IOException {
    Path file = Files.writeString(folder.resolve("gone.py"), SOURCE);
    Udf udf = PythonModule.file(file).udf("row").returns("int").serializer(Serializer.PICKLE);
    Replay replay = replay(Step.of(udf), file);
    Files.delete(file);
    assertThat(run(replay, "p n * 111\nq\n", "--pdb"))
        .contains("1970-01-01 09:00:00 is 0.0", "(Pdb) 666");
    assertThat(run(replay, "", "--rows", "0:2")).contains("did not fail");
  }

  @Test
  void bisectsToTheRowThatRaises() {
    assertThat(replay(Step.of(code.udf("scalar").mode(Mode.SCALAR).returns("int"))).bisect(null))
        .contains("Row 6 fails alone, with KeyError: n=6");
  }

  @Test
  void bisectsToTheRowThatCrashes() {
    Replay replay = replay(Step.of(code.udf("crash").returns("int").serializer(Serializer.PICKLE)));
    assertThat(replay.failure().exitStatus()).isEqualTo(3);
    assertThat(replay.bisect(null)).contains("Row 6 fails alone, with signal 9: n=6");
  }

  @Test
  void saysWhenNoSingleRowFails() {
    assertThat(replay(Step.of(code.udf("pair").mode(Mode.SCALAR).returns("int"))).bisect(null))
        .contains("No single row is to blame. Rows 4 to 7");
  }

  @Test
  void savesNothingOfASuccessAndReplacesNothing() {
    Pipeline job = rows(3).withColumn("m", code.udf("row").returns("int"));
    assertThat(Replay.of(bridge, job, folder.resolve("saved"), List.of())).isEmpty();
    assertThat(folder).isEmptyDirectory();
    assertThatThrownBy(() -> Replay.of(bridge, job, folder, List.of()))
        .isInstanceOf(SetupException.class);
  }
}
