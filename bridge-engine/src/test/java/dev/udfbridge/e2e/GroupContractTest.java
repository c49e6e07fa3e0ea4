package dev.udfbridge.e2e;

import static dev.udfbridge.e2e.Rows.column;
import static dev.udfbridge.e2e.Rows.numbers;
import static dev.udfbridge.e2e.Rows.row;
import static dev.udfbridge.e2e.Rows.values;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.Argument;
import dev.udfbridge.GroupedPipeline;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Udf;
import dev.udfbridge.Window;
import dev.udfbridge.error.InputException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Grouped maps, aggregates, cogroups and windows. */
class GroupContractTest extends Contract {
  private static final PythonModule CODE =
      PythonModule.source(
          """
          from typing import Iterator
          import pandas as pd
          import pyarrow as pa
          import pyarrow.compute as pc

          def text(values):
              return " ".join(str(value) for value in values)

          def same_pandas(frame: pd.DataFrame) -> pd.DataFrame:
              return frame

          def same_pyarrow(table: pa.Table) -> pa.Table:
              return table

          def nothing_pandas(frame: pd.DataFrame) -> pd.DataFrame:
              return frame[frame["k"] == 1]

          def nothing_pyarrow(table: pa.Table) -> pa.Table:
              return table.filter(pc.equal(table["k"], 1))

          def keyed_pandas(key: tuple, frame: pd.DataFrame) -> pd.DataFrame:
              return pd.DataFrame({"seen": [text(frame["v"])], "k": [key[0]]})

          def keyed_pyarrow(key: tuple, table: pa.Table) -> pa.Table:
              return pa.table({"seen": [text(table["v"])], "k": [key[0].as_py()]})

          def pieces_pandas(key: tuple, frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
              yield keyed_pandas(key, pd.concat(frames))

          def pieces_pyarrow(key: tuple, it: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
              yield from keyed_pyarrow(key, pa.Table.from_batches(it)).to_batches()

          def stream_pandas(frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
              yield from frames

          def stream_pyarrow(frames: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
              yield from frames

          def head_pandas(frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
              yield next(frames)[:1]

          def head_pyarrow(frames: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
              yield next(frames).slice(0, 1)

          def seen_pandas(v: pd.Series) -> str:
              return text(v)

          def seen_pyarrow(v: pa.Array) -> str:
              return text(v)

          def gap_pandas(a: pd.Series, b: pd.Series) -> int:
              return int((a - b).sum())

          def gap_pyarrow(a: pa.Array, b: pa.Array) -> int:
              return pc.sum(pc.subtract(a, b)).as_py()

          def seen_in_pieces_pandas(v: Iterator[pd.Series]) -> str:
              return text(value for piece in v for value in piece)

          def seen_in_pieces_pyarrow(v: Iterator[pa.Array]) -> str:
              return text(value for piece in v for value in piece)

          def both_pandas(key: tuple, left: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame:
              return pd.DataFrame({"k": [key[0]], "l": [text(left["v"])], "r": [text(right["v"])]})

          def both_pyarrow(key: tuple, left: pa.Table, right: pa.Table) -> pa.Table:
              sides = {"l": [text(left["v"])], "r": [text(right["v"])]}
              return pa.table({"k": [key[0].as_py()], **sides})

          def union_pandas(left: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame:
              return pd.concat([left, right])

          def union_pyarrow(left: pa.Table, right: pa.Table) -> pa.Table:
              return pa.concat_tables([left, right])
          """);
  private static final String COLUMNS = "k long, v long";

  /** The size of each key's group: some share a batch, one fills it, and one needs several. */
  private static final int[] SIZES = {1, 2, 5 * BATCH + 1, 1, BATCH, 3, 1};

  private static final List<List<Object>> ROWS = shuffledGroups(SIZES);

  /** Rows of a key and a value, which is the row's number. */
  private static List<List<Object>> shuffledGroups(int... sizes) {
    List<Long> keys = new ArrayList<>();
    for (int key = 0; key < sizes.length; key++) {
      keys.addAll(Collections.nCopies(sizes[key], (long) key));
    }
    Collections.shuffle(keys, new Random(1));
    return IntStream.range(0, keys.size()).mapToObj(i -> row(keys.get(i), (long) i)).toList();
  }

  private static GroupedPipeline grouped(List<List<Object>> rows) {
    return rig.bridge.fromRows(COLUMNS, rows).groupBy("k");
  }

  /** What Python's {@code text} gives for the values of a group. */
  private static String seen(List<List<Object>> rows, Object key) {
    return rows.stream()
        .filter(row -> row.get(0).equals(key))
        .map(row -> row.get(1).toString())
        .collect(Collectors.joining(" "));
  }

  private static void assertEachGroupWasSeenInOrder(Pipeline result) {
    assertThat(values(result))
        .containsExactlyInAnyOrderElementsOf(
            numbers(0, SIZES.length).stream().map(k -> row(k, seen(ROWS, k))).toList());
  }

  @ParameterizedTest
  @EnumSource
  void aGroupedMapGetsEveryRowOnce(Form form) {
    for (String name : List.of("same", "stream")) {
      Pipeline result = grouped(ROWS).apply(form.of(CODE, name).returns(COLUMNS));
      assertThat(values(result)).as(name).containsExactlyInAnyOrderElementsOf(ROWS);
      assertThat(crossings(result))
          .containsExactly(form == Form.PANDAS ? "FlatMapGroupsInPandas" : "FlatMapGroupsInArrow");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aGroupedMapGetsItsKeyAndItsColumnsMatchByName(Form form) {
    for (String name : List.of("keyed", "pieces")) {
      assertEachGroupWasSeenInOrder(
          grouped(ROWS).apply(form.of(CODE, name).returns("k long, seen string")));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aGroupedMapMayReturnNoRows(Form form) {
    assertThat(column(grouped(ROWS).apply(form.of(CODE, "nothing").returns(COLUMNS)), "k"))
        .containsExactly(1L, 1L);
  }

  @ParameterizedTest
  @EnumSource
  void aGroupedMapMayLeaveItsGroupUnread(Form form) {
    assertThat(column(grouped(ROWS).apply(form.of(CODE, "head").returns(COLUMNS)), "k"))
        .containsExactlyInAnyOrderElementsOf(numbers(0, SIZES.length));
  }

  @ParameterizedTest
  @EnumSource
  void anAggregateSeesItsGroupWholeOrInPieces(Form form) {
    assertEachGroupWasSeenInOrder(grouped(ROWS).aggregate("seen", form.of(CODE, "seen")));
    assertEachGroupWasSeenInOrder(grouped(ROWS).aggregate("seen", form.of(CODE, "seen_in_pieces")));
  }

  @ParameterizedTest
  @EnumSource
  void severalAggregatesTakeOnePass(Form form) {
    Udf gap = form.of(CODE, "gap");
    Udf reversed = gap.with(Argument.column("v").named("b"), Argument.column("k").named("a"));
    Pipeline result =
        grouped(List.of(row(1, 10), row(2, 20), row(1, 30)))
            .aggregate(
                List.of(
                    entry("seen", form.of(CODE, "seen")),
                    entry("gap", gap.on("v", "k")),
                    entry("reversed", reversed)));
    assertThat(values(result))
        .containsExactlyInAnyOrder(row(1L, "10 30", 38L, -38L), row(2L, "20", 18L, -18L));
    assertThat(crossings(result)).containsExactly("ArrowAggregatePython");
  }

  @ParameterizedTest
  @EnumSource
  void nullAndNanKeysFormGroupsAndZeroHasNoSign(Form form) {
    List<List<Object>> rows =
        List.of(
            row("a", 0.0, 1),
            row("a", Double.NaN, 2),
            row(null, null, 3),
            row("a", -0.0, 4),
            row("a", null, 5),
            row("a", Double.NaN, 6),
            row(null, null, 7));
    Pipeline result =
        rig.bridge
            .fromRows("s string, d double, v long", rows)
            .groupBy("s", "d")
            .aggregate("seen", form.of(CODE, "seen"));
    assertThat(values(result))
        .containsExactlyInAnyOrder(
            row("a", 0.0, "1 4"),
            row("a", Double.NaN, "2 6"),
            row("a", null, "5"),
            row(null, null, "3 7"));
  }

  @ParameterizedTest
  @EnumSource
  void withNoKeysAllRowsAreOneGroup(Form form) {
    Pipeline result = rig.range(10).groupBy().aggregate("seen", form.of(CODE, "seen"), "x");
    assertThat(result.toList(String.class)).containsExactly("0 1 2 3 4 5 6 7 8 9");
  }

  @ParameterizedTest
  @EnumSource
  void sortedInputStreamsAndUnsortedInputIsRefused(Form form) {
    Udf seen = form.of(CODE, "seen");
    List<List<Object>> sorted =
        ROWS.stream().sorted(Comparator.comparing(row -> (Long) row.get(0))).toList();
    assertEachGroupWasSeenInOrder(grouped(sorted).alreadySorted().aggregate("seen", seen));
    assertThatThrownBy(grouped(ROWS).alreadySorted().aggregate("seen", seen)::count)
        .isInstanceOf(InputException.class);
  }

  @ParameterizedTest
  @EnumSource
  void aCogroupPairsLargeSmallAndMissingSides(Form form) {
    List<List<Object>> left = shuffledGroups(1, 4 * BATCH, 2, 0, 3, 3 * BATCH, 2 * BATCH, 0, 1);
    List<List<Object>> right = shuffledGroups(2, 1, 4 * BATCH, 2, 0, 3 * BATCH, 0, 2 * BATCH, 1);
    Udf both = form.of(CODE, "both").returns("k long, l string, r string");
    Pipeline result = grouped(left).cogroup(grouped(right), both);
    assertThat(values(result))
        .containsExactlyInAnyOrderElementsOf(
            numbers(0, 9).stream().map(k -> row(k, seen(left, k), seen(right, k))).toList());
    assertThat(crossings(result))
        .containsExactly(
            form == Form.PANDAS ? "FlatMapCoGroupsInPandas" : "FlatMapCoGroupsInArrow");
  }

  @ParameterizedTest
  @EnumSource
  void aCogroupWorksWithOneTableEmpty(Form form) {
    Udf union = form.of(CODE, "union").returns(COLUMNS);
    assertThat(values(grouped(ROWS).cogroup(grouped(List.of()), union)))
        .containsExactlyInAnyOrderElementsOf(ROWS);
    assertThat(values(grouped(List.of()).cogroup(grouped(ROWS), union)))
        .containsExactlyInAnyOrderElementsOf(ROWS);
  }

  @ParameterizedTest
  @EnumSource
  void aWholeWindowGivesEachRowItsGroupsResultInInputOrder(Form form) {
    Pipeline result = grouped(ROWS).over(Window.whole(), "seen", form.of(CODE, "seen"));
    assertThat(values(result))
        .isEqualTo(ROWS.stream().map(r -> row(r.get(0), r.get(1), seen(ROWS, r.get(0)))).toList());
    assertThat(crossings(result)).containsExactly("ArrowWindowPython");
  }

  @ParameterizedTest
  @EnumSource
  void aBoundedWindowSlidesAcrossBatches(Form form) {
    Pipeline result =
        grouped(ROWS).over(Window.orderedBy("v").rows(-2, 1), "seen", form.of(CODE, "seen"));
    assertThat(column(result, "seen"))
        .isEqualTo(ROWS.stream().map(row -> frameAround(row, 2, 1)).toList());
  }

  private static String frameAround(List<Object> row, int before, int after) {
    List<String> group = List.of(seen(ROWS, row.get(0)).split(" "));
    int at = group.indexOf(row.get(1).toString());
    return String.join(
        " ", group.subList(Math.max(0, at - before), Math.min(group.size(), at + after + 1)));
  }

  @ParameterizedTest
  @EnumSource
  void aWindowPutsNullsFirstKeepsTiesInOrderAndCallsForAnEmptyFrame(Form form) {
    List<List<Object>> rows = List.of(row(5, 1), row(null, 2), row(5, 3), row(4, 4));
    Window earlier = Window.orderedBy("t").rows(Window.UNBOUNDED_PRECEDING, -1);
    Pipeline result =
        rig.bridge
            .fromRows("t int, v long", rows)
            .groupBy()
            .over(earlier, "seen", form.of(CODE, "seen"));
    assertThat(column(result, "seen")).containsExactly("2 4", "", "2 4 1", "2");
  }

  @ParameterizedTest
  @EnumSource
  void emptyInputHasNoGroups(Form form) {
    GroupedPipeline none = grouped(List.of());
    assertThat(none.apply(form.of(CODE, "same").returns(COLUMNS)).toList()).isEmpty();
    assertThat(none.aggregate("seen", form.of(CODE, "seen")).toList()).isEmpty();
    assertThat(none.over(Window.whole(), "seen", form.of(CODE, "seen")).toList()).isEmpty();
    assertThat(none.cogroup(none, form.of(CODE, "union").returns(COLUMNS)).toList()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void anAggregateWithNoKeysIsCalledOnceOverNoRows(Form form) {
    Pipeline result = rig.range(0).groupBy().aggregate("seen", form.of(CODE, "seen"), "x");
    assertThat(result.toList(String.class)).containsExactly("");
  }
}
