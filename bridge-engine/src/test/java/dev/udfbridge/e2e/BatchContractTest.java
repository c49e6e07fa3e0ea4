package dev.udfbridge.e2e;

import static dev.udfbridge.e2e.Rows.column;
import static dev.udfbridge.e2e.Rows.numbers;
import static dev.udfbridge.e2e.Rows.row;
import static dev.udfbridge.e2e.Rows.values;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.udfbridge.Argument;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Serializer;
import dev.udfbridge.Transfer;
import dev.udfbridge.Udf;
import dev.udfbridge.types.Row;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Scalar, iterator and map functions, and the table function that takes batches. */
class BatchContractTest extends Contract {
  private static final PythonModule CODE =
      PythonModule.source(
          """
          import uuid
          from typing import Iterator, Tuple
          import pandas as pd
          import pyarrow as pa
          import pyarrow.compute as pc
          from udfbridge import arrow_udf, arrow_udtf, pandas_udf

          def plus_one(x) -> int:
              return x + 1

          @pandas_udf("long")
          def minus_pandas(a: pd.Series, b: pd.Series) -> pd.Series:
              return a - b

          @arrow_udf("long")
          def minus_pyarrow(a: pa.Array, b: pa.Array) -> pa.Array:
              return pc.subtract(a, b)

          def size_pandas(x: pd.Series) -> pd.Series:
              return x * 0 + len(x)

          def size_pyarrow(x: pa.Array) -> pa.Array:
              return pa.array([len(x)] * len(x))

          def small_pandas(x: pd.Series) -> pd.Series:
              return x < 10

          def small_pyarrow(x: pa.Array) -> pa.Array:
              return pc.less(x, 10)

          @pandas_udf("a long, b string")
          def swap_pandas(p: pd.DataFrame) -> pd.DataFrame:
              return pd.DataFrame({"a": p["n"], "b": p["s"]})

          @arrow_udf("a long, b string")
          def swap_pyarrow(p: pa.Array) -> pa.Array:
              return pa.StructArray.from_arrays([p.field("n"), p.field("s")], ["a", "b"])

          @pandas_udf("string")
          def session_pandas(x: Iterator[pd.Series]) -> Iterator[pd.Series]:
              token = uuid.uuid4().hex
              for batch in x:
                  yield pd.Series([token] * len(batch))

          @arrow_udf("string")
          def session_pyarrow(x: Iterator[pa.Array]) -> Iterator[pa.Array]:
              token = uuid.uuid4().hex
              for batch in x:
                  yield pa.array([token] * len(batch))

          @pandas_udf("long")
          def pairs_pandas(it: Iterator[Tuple[pd.Series, pd.Series]]) -> Iterator[pd.Series]:
              for a, b in it:
                  yield a - b

          @arrow_udf("long")
          def pairs_pyarrow(it: Iterator[Tuple[pa.Array, pa.Array]]) -> Iterator[pa.Array]:
              for a, b in it:
                  yield pc.subtract(a, b)

          @pandas_udf("long")
          def hoard_pandas(x: Iterator[pd.Series]) -> Iterator[pd.Series]:
              yield from list(x)

          @arrow_udf("long")
          def hoard_pyarrow(x: Iterator[pa.Array]) -> Iterator[pa.Array]:
              yield from list(x)

          def odd_pandas(frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
              for frame in frames:
                  yield frame[frame["x"] % 2 == 1]

          def odd_pyarrow(frames: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
              for frame in frames:
                  yield frame.filter(pc.equal(pc.bit_wise_and(frame["x"], 1), 1))

          def first_pandas(frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
              yield next(frames)

          def first_pyarrow(frames: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
              yield next(frames)

          def count_pandas(frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
              yield pd.DataFrame({"n": [sum(map(len, frames))]})

          def count_pyarrow(frames: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
              yield pa.record_batch({"n": [sum(map(len, frames))]})

          @arrow_udtf(returnType="y long")
          class Negated:
              def eval(self, x: pa.Array):
                  yield pa.table({"y": pc.negate(x)})
          """);

  /** The columns a = 3i and b = i. */
  private static Pipeline pairs(int rows) {
    return rig.bridge.fromRows(
        "b long, a long", numbers(0, rows).stream().map(i -> row(i, 3 * i)).toList());
  }

  private static List<Long> times(long factor, int rows) {
    return numbers(0, rows).stream().map(i -> factor * i).toList();
  }

  @ParameterizedTest
  @EnumSource
  void scalarArgumentsComeByNamePositionKeywordOrAsConstants(Form form) {
    Udf minus = form.of(CODE, "minus");
    Udf byKeyword = minus.with(Argument.column("a").named("b"), Argument.column("b").named("a"));
    Pipeline pipeline =
        pairs(40)
            .withColumn("by_name", minus)
            .withColumn("by_position", minus, "b", "a")
            .withColumn("by_keyword", byKeyword)
            .withColumn("constant", minus.on("a").with(Argument.constant(1)))
            .drop("a", "b");
    assertThat(values(pipeline))
        .isEqualTo(
            numbers(0, 40).stream().map(i -> row(2 * i, -2 * i, -2 * i, 3 * i - 1)).toList());
    assertThat(crossings(pipeline)).containsExactly("ArrowEvalPython");
  }

  @ParameterizedTest
  @EnumSource
  void aScalarFunctionMayReadTheResultBeforeIt(Form form) {
    Udf minus = form.of(CODE, "minus");
    Pipeline pipeline = pairs(40).withColumn("c", minus).withColumn("d", minus, "c", "a");
    assertThat(column(pipeline, "d")).isEqualTo(times(-1, 40));
  }

  @ParameterizedTest
  @EnumSource
  void nullsStayNull(Form form) {
    Pipeline input = rig.bridge.fromRows("a long, b long", List.of(row(5, 2), row(null, 2)));
    assertThat(column(input.withColumn("c", form.of(CODE, "minus")), "c"))
        .containsExactly(3L, null);
  }

  @ParameterizedTest
  @EnumSource
  void batchesHaveTheSizeAskedFor(Form form) {
    Udf size = form.of(CODE, "size").returns("int");
    List<Object> sizes = column(rig.range(2 * BATCH + 1).withColumn("n", size), "n");
    assertThat(sizes.subList(0, 2 * BATCH)).containsOnly(BATCH);
    assertThat(sizes).last().isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource
  void structsCrossBothWays(Form form) {
    Pipeline input = rig.bridge.fromRows("p struct<s:string,n:long>", List.of(row(row("é", 1))));
    assertThat(column(input.withColumn("p", form.of(CODE, "swap")), "p"))
        .containsExactly(Row.of(List.of("a", "b"), List.of(1L, "é")));
  }

  @ParameterizedTest
  @EnumSource
  void aScalarFunctionFilters(Form form) {
    assertThat(rig.range(50).filter(form.of(CODE, "small")).toList(Long.class))
        .isEqualTo(numbers(0, 10));
  }

  @ParameterizedTest
  @EnumSource
  void anIteratorStartsOncePerWorkerPerJob(Form form) {
    Pipeline pipeline = rig.range(200).withColumn("token", form.of(CODE, "session"));
    Set<Object> first = Set.copyOf(column(pipeline, "token"));
    assertThat(first).hasSizeBetween(1, WORKERS);
    assertThat(column(pipeline, "token")).hasSize(200).doesNotContainAnyElementsOf(first);
  }

  @ParameterizedTest
  @EnumSource
  void anIteratorOfSeveralColumnsGetsTuples(Form form) {
    assertThat(column(pairs(40).withColumn("c", form.of(CODE, "pairs"), "a", "b"), "c"))
        .isEqualTo(times(2, 40));
  }

  @ParameterizedTest
  @EnumSource
  void anIteratorMayReadEverythingFirst(Form form) {
    assertThat(values(rig.range(500).withColumn("y", form.of(CODE, "hoard"))))
        .isEqualTo(numbers(0, 500).stream().map(x -> row(x, x)).toList());
  }

  @ParameterizedTest
  @EnumSource
  void aMapKeepsTheOrderOfItsInput(Form form) {
    Pipeline odd = rig.range(200).map(form.of(CODE, "odd").returns("x long"));
    assertThat(odd.toList(Long.class))
        .isEqualTo(numbers(0, 100).stream().map(i -> 2 * i + 1).toList());
    assertThat(crossings(odd)).containsExactly(form == Form.PANDAS ? "MapInPandas" : "MapInArrow");
  }

  @ParameterizedTest
  @EnumSource
  void aMapMayStopReadingEarly(Form form) {
    List<Long> rows =
        rig.range(5000).map(form.of(CODE, "first").returns("x long")).toList(Long.class);
    assertThat(rows).hasSizeBetween(BATCH, WORKERS * BATCH).isSorted();
    assertThat(rows.subList(0, BATCH)).isEqualTo(numbers(0, BATCH));
    rig.assertRecovered(CODE);
  }

  @ParameterizedTest
  @EnumSource
  void aMapMayYieldOnlyAtItsEnd(Form form) {
    List<Long> counts =
        rig.range(200).map(form.of(CODE, "count").returns("n long")).toList(Long.class);
    assertThat(counts).hasSizeBetween(1, WORKERS);
    assertThat(counts.stream().mapToLong(Long::longValue).sum()).isEqualTo(200);
  }

  @ParameterizedTest
  @EnumSource
  void emptyInputGivesNoRows(Form form) {
    assertThat(pairs(0).withColumn("c", form.of(CODE, "minus")).toList()).isEmpty();
    assertThat(rig.range(0).withColumn("y", form.of(CODE, "hoard")).toList()).isEmpty();
    assertThat(rig.range(0).map(form.of(CODE, "odd").returns("x long")).toList()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void stepsOfDifferentModesFollowEachOther(Form form) {
    Pipeline pipeline =
        rig.range(40)
            .map(form.of(CODE, "odd").returns("x long"))
            .withColumn("x", CODE.udf("plus_one").serializer(Serializer.PICKLE))
            .filter(form.of(CODE, "small"));
    assertThat(pipeline.toList(Long.class)).containsExactly(2L, 4L, 6L, 8L);
    assertThat(crossings(pipeline)).hasSize(3).startsWith("ArrowEvalPython", "BatchEvalPython");
    assertThat(pipeline.transfers())
        .allMatch(transfer -> transfer.columns().equals(List.of(List.of(0))))
        .map(Transfer::pandas)
        .containsExactly(form == Form.PANDAS, false, form == Form.PANDAS);
  }

  @ParameterizedTest
  @CsvSource({"1, 10", "1, 50000", "1500, 31"})
  void aFunctionMayRefillWhatItHasYielded(int width, int rows) {
    String source =
        """
        from typing import Iterator
        import numpy as np
        import pyarrow as pa

        def refills(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            columns = np.zeros((%d, %d), np.int32)
            for x in [x for batch in batches for x in batch["x"].to_pylist()]:
                columns[:] = x
                yield pa.record_batch({f"c{at}": column for at, column in enumerate(columns)})
        """;
    String returns = IntStream.range(0, width).mapToObj("c%d int"::formatted).collect(joining(","));
    Udf refills = PythonModule.source(source.formatted(width, rows)).udf("refills");
    Pipeline last = rig.range(3).map(refills.returns(returns)).select("c" + (width - 1));
    assertThat(last.toList(Integer.class))
        .isEqualTo(IntStream.range(0, 3 * rows).mapToObj(row -> row / rows).toList());
  }

  @Test
  void aPyarrowTableFunctionReplacesItsInput() {
    assertThat(rig.range(40).lateral(CODE.udf("Negated")).toList(Long.class))
        .isEqualTo(times(-1, 40));
  }
}
