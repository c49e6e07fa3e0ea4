package dev.udfbridge.lab.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.udfbridge.Bridge;
import dev.udfbridge.Mode;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Serializer;
import dev.udfbridge.Step;
import dev.udfbridge.Udf;
import dev.udfbridge.WorkerKind;
import dev.udfbridge.error.FunctionException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TraceTest {
  private static final PythonModule CODE =
      PythonModule.source(
          """
          import time
          def same(n): return n
          def nested(k): return {k: [1.5, None]}
          def both(a, b): return a
          def total(n): return int(n.sum())
          def fail(n): raise KeyError(n)
          def slow(n):
              time.sleep(0.05)
              return n
          class Twice:
              def eval(self, n): yield (n,)
          """);
  private static final Bridge OURS = Bridge.builder().workers(1).build();
  private static final Bridge STOCK =
      Bridge.builder().workers(1).worker(WorkerKind.PYSPARK).build();

  @AfterAll
  static void close() {
    OURS.close();
    STOCK.close();
  }

  private static Pipeline rows(Bridge bridge) {
    return bridge.fromRows(
        "k string, n int",
        List.of(List.of("ab", 7), Arrays.asList("\u001b[", null), List.of("ab", 9)));
  }

  private static String messages(Pipeline job) {
    try (Trace trace = new Trace()) {
      job.onWire(trace).count();
      return trace.messages(OURS, 100);
    }
  }

  @ParameterizedTest
  @EnumSource(WorkerKind.class)
  void accountsForEveryByteInEveryMode(WorkerKind kind) {
    Bridge bridge = kind == WorkerKind.BRIDGE ? OURS : STOCK;
    Udf same = CODE.udf("same");
    Udf total = CODE.udf("total").returns("long");
    Udf twice = CODE.udf("Twice").returns("m int");
    List<String> key = List.of("k");
    String frame = "k string, n int";
    Map<Step, Integer> evalTypes =
        Map.of(
            Step.of(same.returns("int").serializer(Serializer.PICKLE)), 100,
            Step.of(same.returns("int").mode(Mode.SCALAR)), 200,
            Step.of(same.on("n").returns("int").mode(Mode.ITERATOR)), 204,
            Step.of(same.returns(frame).mode(Mode.MAP)), 205,
            Step.of(same.returns(frame).mode(Mode.GROUPED_MAP)).groupBy(key), 201,
            Step.of(CODE.udf("both").returns(frame).mode(Mode.COGROUPED_MAP))
                    .groupBy(key)
                    .with(rows(bridge)),
                206,
            Step.of(total.mode(Mode.GROUPED_AGG)).groupBy(key), 202,
            Step.of(total.mode(Mode.WINDOW)).groupBy(key), 203,
            Step.of(twice.serializer(Serializer.PICKLE)), 300,
            Step.of(twice.serializer(Serializer.ARROW)), 301);
    evalTypes.forEach(
        (step, type) ->
            assertThat(messages(rows(bridge).apply(step)))
                .contains("eval type: " + type, "end of task", "trailer")
                .doesNotContain("not shown", "\u001b"));
  }

  @Test
  void showsOpcodesAndBuffersBesideTheirBytes() {
    Udf same = CODE.udf("same").returns("int");
    assertThat(messages(rows(OURS).withColumn("m", same.serializer(Serializer.PICKLE))))
        .containsPattern("4b 07 +BININT1 7");
    assertThat(messages(rows(OURS).withColumn("m", same)))
        .containsPattern("05 .*'n' validity, \\d+ bytes: 1 0 1")
        .containsPattern("07 00 00 00 .*'n' values, \\d+ bytes: 7 NULL 9");
    Udf nested = CODE.udf("nested").returns("map<string, array<double>>");
    assertThat(messages(rows(OURS).withColumn("m", nested)))
        .containsPattern("'k' offsets, \\d+ bytes: 0 2 4 6")
        .contains("1.5 NULL 1.5");
  }

  @Test
  void showsAFailure() {
    try (Trace trace = new Trace()) {
      Pipeline job = rows(OURS).withColumn("m", CODE.udf("fail").returns("int")).onWire(trace);
      assertThatThrownBy(job::count).isInstanceOf(FunctionException.class);
      assertThat(trace.messages(OURS, 100)).contains("error", "traceback: ", "KeyError");
    }
  }

  @Test
  void saysHowMuchOfALargeJobIsLeftOut() {
    var texts = IntStream.range(0, 6).mapToObj(i -> "x".repeat(1 << 20)).toList();
    Udf same = CODE.udf("same").returns("string");
    assertThat(messages(OURS.from(texts, String.class).withColumn("m", same, "value")))
        .contains("more bytes are not shown");
  }

  @Test
  void theTimelineHasTheFunctionsTimeInSlicesThatNeverOverlap() throws IOException {
    try (Trace trace = new Trace()) {
      rows(OURS).withColumn("m", CODE.udf("slow").returns("int")).onWire(trace).count();
      long function = 0;
      long free = 0;
      for (JsonNode event : new ObjectMapper().readTree(trace.timeline()).get("traceEvents")) {
        String name = event.get("name").asText();
        if (event.has("dur") && !name.equals("task")) {
          assertThat(event.get("ts").asLong()).isGreaterThanOrEqualTo(free);
          free = event.get("ts").asLong() + event.get("dur").asLong();
          function += name.equals("function") ? event.get("dur").asLong() : 0;
        }
      }
      assertThat(function).isGreaterThanOrEqualTo(149_000);
    }
  }
}
