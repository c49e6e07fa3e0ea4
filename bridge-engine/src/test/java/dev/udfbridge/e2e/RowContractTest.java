package dev.udfbridge.e2e;

import static dev.udfbridge.e2e.Rows.column;
import static dev.udfbridge.e2e.Rows.numbers;
import static dev.udfbridge.e2e.Rows.row;
import static dev.udfbridge.e2e.Rows.values;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.udfbridge.Argument;
import dev.udfbridge.Bridge;
import dev.udfbridge.JobStats;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Serializer;
import dev.udfbridge.Table;
import dev.udfbridge.Udf;
import dev.udfbridge.WorkerKind;
import dev.udfbridge.error.FunctionException;
import dev.udfbridge.types.Row;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Row and table functions, on both serializers. */
class RowContractTest extends Contract {
  private static final PythonModule CODE =
      PythonModule.source(
          """
          from typing import NamedTuple
          from udfbridge import udf, udtf

          class Point(NamedTuple):
              a: int
              b: int

          def plus_one(x) -> int:
              return None if x is None else x + 1

          def twice(x) -> int:
              return 2 * x

          def is_even(x) -> bool:
              return None if x is None else x % 2 == 0

          def shown(a, b, c="default") -> str:
              return f"{a!r} {b!r} {c!r}"

          def answer() -> int:
              return 42

          def swapped(p) -> Point:
              return None if p is None else Point(p.b, p["a"])

          def adder(amount):
              def add(x) -> int:
                  return x + amount
              return add

          @udf("array<string>")
          def digits(x):
              return list(str(x))

          def fails(x) -> int:
              return {}[x] if x == 17 else x

          @udtf(returnType="i long")
          class CountUp:
              def eval(self, x):
                  for i in range(x % 3):
                      yield (i,)

          @udtf(returnType="word string")
          class Words:
              def eval(self, text, separator=" "):
                  for word in text.split(separator):
                      yield (word,)

          @udtf(returnType="total long")
          class Total:
              def __init__(self):
                  self.total = 0

              def eval(self, x):
                  self.total += x

              def terminate(self):
                  yield (self.total,)
          """);

  record Order(long customerId, double amount) {}

  record Numbered(long customerId, long next) {}

  private static Udf udf(String name, Serializer serializer) {
    return CODE.udf(name).serializer(serializer);
  }

  @ParameterizedTest
  @EnumSource
  void rowsKeepTheirOrder(Serializer serializer) {
    assertThat(values(rig.range(250).withColumn("y", udf("plus_one", serializer))))
        .isEqualTo(numbers(0, 250).stream().map(x -> row(x, x + 1)).toList());
  }

  @ParameterizedTest
  @EnumSource
  void emptyInputGivesNoRows(Serializer serializer) {
    Pipeline pipeline = rig.range(0).withColumn("y", udf("plus_one", serializer));
    assertThat(pipeline.toList()).isEmpty();
    assertThat(pipeline.schema().getFields()).extracting(Field::getName).containsExactly("x", "y");
    assertThat(rig.range(0).lateral(udf("CountUp", serializer)).toList()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void argumentsComeByNamePositionKeywordOrAsConstants(Serializer serializer) {
    Udf shown = udf("shown", serializer);
    Argument a = Argument.column("a");
    Pipeline pipeline =
        rig.bridge
            .fromRows("b string, A int", List.of(row("text", 1)))
            .withColumn("by_name", shown)
            .withColumn("by_position", shown, "b", "a", "b")
            .withColumn("by_keyword", shown.with(a.named("c"), a, Argument.column("b").named("b")))
            .withColumn("constant", shown.with(Argument.constant(List.of(2.5, "z")), a))
            .withColumn("named", shown.with(Argument.constant(null).named("c")))
            .drop("a", "b");
    assertThat(values(pipeline))
        .containsExactly(
            row(
                "1 'text' 'default'",
                "'text' 1 'text'",
                "1 'text' 1",
                "[2.5, 'z'] 1 'default'",
                "1 'text' None"));
  }

  @ParameterizedTest
  @EnumSource
  void aFunctionMayTakeNoArguments(Serializer serializer) {
    assertThat(column(rig.range(20).withColumn("y", udf("answer", serializer)), "y"))
        .isEqualTo(Collections.nCopies(20, 42L));
  }

  @ParameterizedTest
  @EnumSource
  void eachSetOfFactoryArgumentsMakesItsOwnFunction(Serializer serializer) {
    Pipeline pipeline =
        rig.range(2)
            .withColumn("a", CODE.factory("adder", Map.of("amount", 10)).serializer(serializer))
            .withColumn("b", CODE.factory("adder", Map.of("amount", 20)).serializer(serializer));
    assertThat(values(pipeline)).containsExactly(row(0L, 10L, 20L), row(1L, 11L, 21L));
  }

  @ParameterizedTest
  @EnumSource
  void structsCrossBothWays(Serializer serializer) {
    Pipeline points =
        rig.bridge.fromRows("p struct<a:int,b:int>", List.of(row(row(1, 2)), row((Object) null)));
    assertThat(column(points.withColumn("p", udf("swapped", serializer)), "p"))
        .containsExactly(Row.of(List.of("a", "b"), List.of(2L, 1L)), null);
  }

  @ParameterizedTest
  @EnumSource
  void adjacentFunctionsShareOneCrossing(Serializer serializer) {
    Pipeline pipeline =
        rig.range(30)
            .withColumn("y", udf("twice", serializer))
            .withColumn("z", udf("digits", serializer));
    assertThat(crossings(pipeline))
        .containsExactly(serializer == Serializer.PICKLE ? "BatchEvalPython" : "ArrowEvalPython");
    assertThat(values(pipeline)).hasSize(30).last().isEqualTo(row(29L, 58L, List.of("2", "9")));
  }

  @ParameterizedTest
  @EnumSource
  void aFunctionMayReadTheResultBeforeIt(Serializer serializer) {
    Pipeline pipeline =
        rig.range(30)
            .withColumn("y", udf("plus_one", serializer))
            .withColumn("x", udf("twice", serializer), "y")
            .withColumn("z", udf("plus_one", serializer));
    assertThat(values(pipeline))
        .isEqualTo(numbers(1, 31).stream().map(y -> row(2 * y, y, 2 * y + 1)).toList());
    assertThat(crossings(pipeline)).hasSize(worker == WorkerKind.BRIDGE ? 1 : 3);
  }

  @ParameterizedTest
  @EnumSource
  void aFilterDropsFalseAndNullBeforeTheNextFunction(Serializer serializer) {
    List<List<Object>> rows = List.of(row(1), row(2), row((Object) null), row(4));
    Pipeline pipeline =
        rig.bridge
            .fromRows("x int", rows)
            .filter(udf("is_even", serializer))
            .withColumn("y", udf("twice", serializer));
    assertThat(values(pipeline)).containsExactly(row(2, 4L), row(4, 8L));
  }

  @ParameterizedTest
  @EnumSource
  void onlyArgumentsCross(Serializer serializer) {
    ByteArrayOutputStream sent = new ByteArrayOutputStream();
    Pipeline pipeline =
        rig.bridge
            .fromRows("x long, note string", List.of(row(1, "stays in Java")))
            .withColumn("y", udf("plus_one", serializer))
            .onWire((pid, toWorker, bytes) -> sent.writeBytes(bytes));
    assertThat(values(pipeline)).containsExactly(row(1L, "stays in Java", 2L));
    assertThat(sent.toString(UTF_8)).contains("plus_one").doesNotContain("stays in Java");
    assertThat(pipeline.explain().lines().findFirst().orElseThrow())
        .contains("plus_one(x)")
        .doesNotContain("note");
  }

  @ParameterizedTest
  @EnumSource
  void anExceptionIsReportedAndThePoolWorksOn(Serializer serializer) {
    Pipeline pipeline = rig.range(100).withColumn("y", udf("fails", serializer));
    FunctionException failure = catchThrowableOfType(FunctionException.class, pipeline::count);
    assertThat(failure).hasMessageContainingAll("fails", "row mode", "KeyError: 17");
    assertThat(failure.pythonType()).isEqualTo("KeyError");
    rig.assertRecovered(CODE);
  }

  @ParameterizedTest
  @EnumSource
  void aTableFunctionJoinsItsRowsToTheirInput(Serializer serializer) {
    Pipeline pipeline = rig.range(50).lateral(udf("CountUp", serializer));
    assertThat(values(pipeline))
        .isEqualTo(
            numbers(0, 50).stream()
                .flatMap(x -> numbers(0, x % 3).stream().map(i -> row(x, i)))
                .toList());
    assertThat(crossings(pipeline))
        .containsExactly(
            serializer == Serializer.PICKLE ? "BatchEvalPythonUDTF" : "ArrowEvalPythonUDTF");
  }

  @ParameterizedTest
  @EnumSource
  void aTableFunctionTakesKeywordsAndConstants(Serializer serializer) {
    Pipeline input = rig.bridge.fromRows("text string, s string", List.of(row("a-b+c", "+")));
    Udf words = udf("Words", serializer).on("text");
    assertThat(column(input.lateral(words.with(Argument.constant("-"))), "word"))
        .containsExactly("a", "b+c");
    assertThat(column(input.lateral(words.with(Argument.column("s").named("separator"))), "word"))
        .containsExactly("a-b", "c");
  }

  @ParameterizedTest
  @EnumSource
  void terminateRunsOncePerWorkerAndItsRowsHaveNullInput(Serializer serializer) {
    Pipeline totals = rig.range(100).lateral(udf("Total", serializer));
    for (int run = 0; run < 2; run++) {
      List<Row> rows = totals.toList();
      assertThat(rows).hasSizeBetween(1, WORKERS).allMatch(row -> row.get("x") == null);
      assertThat(rows.stream().mapToLong(row -> row.get("total", long.class)).sum())
          .isEqualTo(4950);
    }
  }

  @ParameterizedTest
  @EnumSource
  void recordsComeInAndGoOut(Serializer serializer) {
    Pipeline pipeline =
        rig.bridge
            .from(Stream.of(new Order(7, 1.5), new Order(9, 2.5)), Order.class)
            .withColumn("next", udf("plus_one", serializer), "customer_id");
    assertThat(pipeline.toList(Numbered.class))
        .containsExactly(new Numbered(7, 8), new Numbered(9, 10));
  }

  @ParameterizedTest
  @EnumSource
  void arrowComesInFromAnotherAllocatorAndGoesOut(Serializer serializer) {
    Udf plusOne = udf("plus_one", serializer);
    try (BufferAllocator foreign = new RootAllocator();
        BigIntVector x = new BigIntVector("x", foreign)) {
      IntStream.range(0, 30).forEach(i -> x.setSafe(i, i));
      x.setValueCount(30);
      ArrowReader once = rig.bridge.from(VectorSchemaRoot.of(x)).withColumn("x", plusOne).toArrow();
      assertThat(rig.bridge.from(once).withColumn("x", plusOne).toList(Long.class))
          .isEqualTo(numbers(2, 32));
      assertThat(x.get(29)).as("the caller's own vector").isEqualTo(29);
    }
  }

  @Test
  void aTableFeedsManyRunsAndEachIsCounted() {
    List<JobStats> runs = new ArrayList<>();
    try (Table table = rig.range(70).toTable()) {
      Pipeline evens = rig.bridge.from(table).filter(CODE.udf("is_even")).onFinish(runs::add);
      assertThat(List.of(evens.count(), evens.count())).containsExactly(35L, 35L);
    }
    assertThat(runs)
        .extracting(run -> List.of(run.rowsIn(), run.rowsOut(), run.batches()))
        .containsExactly(List.of(70L, 35L, 10L), List.of(70L, 35L, 10L));
  }

  @Test
  void workersCanTalkOverTcp() {
    try (Rig tcp =
        new Rig(Bridge.builder().worker(worker).workers(1).maxRecordsPerBatch(BATCH).tcp(true))) {
      for (Serializer serializer : Serializer.values()) {
        assertThat(column(tcp.range(50).withColumn("y", udf("plus_one", serializer)), "y"))
            .isEqualTo(numbers(1, 51));
      }
    }
  }
}
