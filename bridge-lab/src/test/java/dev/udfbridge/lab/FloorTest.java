package dev.udfbridge.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.udfbridge.Bridge;
import dev.udfbridge.Mode;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Udf;
import dev.udfbridge.lab.Contender.Timing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FloorTest {
  /** Each function logs what it gets, takes 10 ms for that, and spoils what it can. */
  private static final String CODE =
      """
      import time
      def note(*seen):
          with open(%s, "a") as log: print(repr(seen).replace("\\n", " "), file=log)
          time.sleep(0.01)
      def row(k, *, tags):
          note(k, tags)
          tags.append(0)
          return k
      async def later(k): return row(k, tags=[])
      def batches(batches):
          for frame in batches:
              note(frame)
              yield frame[["k"]]
      def group(key, frame):
          note(key, frame)
          frame["k"] += 1
          return frame[["k"]]
      class Rows:
          def eval(self, k, tags): yield (row(k, tags=tags),)
          def terminate(self): yield (row(-1, tags=[]),)
      """;

  private static final List<List<?>> ROWS =
      IntStream.range(0, 3).<List<?>>mapToObj(i -> List.of(i / 2, List.of(i))).toList();

  @ParameterizedTest
  @CsvSource({
    "row, ROW, long, 3",
    "later, ROW, long, 3",
    "batches, MAP, k long, 2",
    "group, GROUPED_MAP, k long, 2",
    "Rows, TABLE, n long, 4"
  })
  void eachRunMakesTheCallsOfTheJob(
      String name, Mode mode, String returns, int calls, @TempDir Path folder) throws IOException {
    Path log = folder.resolve("log");
    Udf udf =
        PythonModule.source(CODE.formatted("'" + log + "'")).udf(name).mode(mode).returns(returns);
    Workload job =
        Workload.of(udf, bridge -> bridge.fromRows("k long, tags array<int>", ROWS))
            .bridges(() -> Bridge.builder().maxRecordsPerBatch(2))
            .groupBy(mode == Mode.GROUPED_MAP ? List.of("k") : List.of());

    try (Bench bench = new Bench(job)) {
      Supplier<Timing> floor = Floor.of(bench.workload, bench);
      List<String> ofJob = Files.readAllLines(log).subList(0, calls);
      Files.delete(log);

      assertThat(Duration.ofNanos(floor.get().nanos()))
          .isGreaterThanOrEqualTo(Duration.ofMillis(10L * calls));
      assertThat(floor.get().batches()).isZero();
      assertThat(Files.readAllLines(log))
          .isEqualTo(Collections.nCopies(2, ofJob).stream().flatMap(List::stream).toList());
    }
  }
}
