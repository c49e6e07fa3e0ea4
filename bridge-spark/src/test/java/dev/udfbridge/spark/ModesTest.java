package dev.udfbridge.spark;

import static dev.udfbridge.spark.Cluster.SPARK;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.Argument;
import dev.udfbridge.JobStats.Phase;
import dev.udfbridge.Mode;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Serializer;
import dev.udfbridge.Step;
import dev.udfbridge.Udf;
import dev.udfbridge.Window;
import dev.udfbridge.error.SetupException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each mode, with Spark's own SQL as the witness. */
class ModesTest {
  private static final PythonModule CODE =
      PythonModule.source(
          """
          from collections.abc import Iterator
          import pandas as pd

          def plus(id: int, more: int = 1) -> int: return id + more
          def same(value): return value
          def show(*values) -> str: return " ".join(map(str, values))
          def adder(amount): return lambda id: id + amount
          def twice(id: pd.Series) -> pd.Series: return id * 2
          def thrice(id: Iterator[pd.Series]) -> Iterator[pd.Series]: return (s * 3 for s in id)
          def sizes(frames): yield pd.DataFrame({"n": [sum(map(len, frames))]})
          def total(id: pd.Series) -> int: return int(id.sum())
          def summary(key, frame): return pd.DataFrame({"k": [key[0]], "s": [frame.id.sum()]})
          def both(key, left, right):
              return pd.DataFrame({"k": [key[0]], "l": [len(left)], "r": [len(right)]})

          class Repeat:
              def eval(self, id):
                  for i in range(id % 3): yield (i,)
          """);

  private final SparkBridge python = SparkBridge.of(SPARK);
  private final Dataset<Row> rows =
      SPARK.sql("select id, nullif(id % 7, 0) as k from range(0, 500, 1, 2)");

  @ParameterizedTest
  @EnumSource(Serializer.class)
  void rowFunction(Serializer serializer) {
    Udf plus = CODE.udf("plus").serializer(serializer);
    assertSame(python.withColumn(rows, "p", plus), rows.selectExpr("*", "id + 1 as p"));
  }

  @Test
  void stepsChainWhateverLiesBetweenThem() {
    Dataset<Row> first = python.withColumn(rows, "k", CODE.udf("twice").returns("long"));
    Dataset<Row> second = python.withColumn(first, "t", CODE.udf("thrice").returns("long"));
    Dataset<Row> third = python.withColumn(second.select("t"), "p", CODE.udf("plus"), "t");
    assertSame(second, rows.selectExpr("id", "id * 2 as k", "id * 3 as t"));
    assertSame(third, rows.selectExpr("id * 3 as t", "id * 3 + 1 as p"));
  }

  @Test
  void queryOverAResultMayUseOnlySomeNestedFields() {
    Dataset<Row> nested =
        rows.selectExpr("id", "struct(k, id * 5 as v) as s", "array(struct(k, id * 7 as v)) as a");
    Dataset<Row> result = python.withColumn(nested, "p", CODE.udf("plus"));
    Dataset<Row> expected = nested.selectExpr("*", "id + 1 as p");
    for (String query :
        List.of(
            "select s.v from %s",
            "select a.v, p from %s where s.v > 100",
            "select sum(e.v) from %s lateral view explode(a) as e",
            "select count(*) from %s")) {
      assertSame(
          SPARK.sql(query.formatted(view(result))), SPARK.sql(query.formatted(view(expected))));
    }
  }

  @Test
  void constantsAndFactoryArgumentsTravel() {
    Udf show =
        CODE.udf("show")
            .with(
                Argument.constant(LocalDate.of(2031, 3, 10)),
                Argument.constant(List.of(new BigDecimal("1.50"), Map.of("a", List.of(1, 2)))));
    Udf adder = CODE.factory("adder", Map.of("amount", 40)).returns("long");
    Dataset<Row> shown = python.withColumn(SPARK.range(2, 3).toDF(), "s", show);
    assertThat(python.withColumn(shown, "a", adder).collectAsList())
        .containsExactly(RowFactory.create(2L, "2031-03-10 [Decimal('1.50'), {'a': [1, 2]}]", 42L));
  }

  @Test
  void mapFunctionSeesEachPartitionWhole() {
    Step sizes = Step.of(CODE.udf("sizes").mode(Mode.MAP).returns("n long"));
    assertSame(python.apply(rows, sizes), SPARK.sql("select 250L as n from range(2)"));
  }

  @Test
  void tableFunction() {
    assertSame(
        python.apply(rows, Step.of(CODE.udf("Repeat").returns("i int"))),
        rows.selectExpr("*", "explode(slice(array(0, 1), 1, int(id % 3))) as i"));
  }

  @Test
  void groupedMap() {
    Udf summary = CODE.udf("summary").mode(Mode.GROUPED_MAP).returns("k long, s long");
    assertSame(
        python.apply(rows, Step.of(summary).groupBy(List.of("K"))),
        SPARK.sql("select k, sum(id) as s from " + view(rows) + " group by k"));
  }

  @Test
  void groupsAreSparksForAwkwardKeys() {
    Random random = new Random(9);
    Double[] numbers = {null, 0.0, -0.0, Double.NaN, -1.5, Double.POSITIVE_INFINITY};
    String[] texts = {null, "", "a", "a\0", "\uffff", "\ud83d\ude00"};
    List<Row> data =
        Stream.generate(
                () ->
                    RowFactory.create(
                        numbers[random.nextInt(6)], texts[random.nextInt(6)], random.nextLong(99)))
            .limit(600)
            .toList();
    Dataset<Row> keyed =
        SPARK
            .createDataFrame(data, StructType.fromDDL("x double, t string, id long"))
            .selectExpr("*", "array(x, -x) as a", "struct(t, binary(t) as b) as s");
    for (List<String> keys : List.of(List.of("x", "t"), List.of("s", "a"))) {
      Step total = Step.of(CODE.udf("total")).groupBy(keys);
      String sql = "select sum(id) as total from %s group by %s";
      assertSame(
          python.apply(keyed, total).select("total"),
          SPARK.sql(sql.formatted(view(keyed), String.join(", ", keys))));
    }
  }

  @Test
  void aggregateWithoutKeysIsCalledOnceEvenOverNoRows() {
    Step total = Step.of(CODE.udf("total"));
    assertSame(python.apply(rows, total), rows.selectExpr("sum(id) as total"));
    assertSame(python.apply(rows.limit(0), total), SPARK.sql("select 0L as total"));
  }

  @Test
  void window() {
    Window frame = Window.orderedBy("id").rows(-2, 0);
    assertSame(
        python.apply(rows, Step.of(CODE.udf("total")).groupBy(List.of("k")).over(frame)),
        rows.selectExpr(
            "*", "sum(id) over (partition by k order by id rows 2 preceding) as total"));
  }

  @Test
  void cogroupMatchesKeysOfDifferentWidths() {
    Dataset<Row> other =
        SPARK.sql("select 'x' as t, int(id % 6 + 4) as k from range(0, 300, 1, 2)");
    Udf both = CODE.udf("both").mode(Mode.COGROUPED_MAP).returns("k long, l long, r long");
    String sql =
        "select k, sum(l) l, sum(1 - l) r from (select k, 1 l from %s union all select k, 0 from %s) group by k";
    assertSame(
        python.cogroup(rows, other, Step.of(both).groupBy(List.of("k"))),
        SPARK.sql(sql.formatted(view(rows), view(other))));
  }

  @Test
  void valuesCrossExactly() {
    Dataset<Row> values =
        SPARK.sql(
            """
            select struct(true b, 1y y, 2s s, 9007199254740993 l, 1.5f f, double('nan') d,
              12345678901234567890.123456789 m, 'é' t, x'00ff' x, date'1582-10-10' day,
              timestamp'1500-01-01 01:02:03.456789' ts, timestamp_ntz'2031-03-10 00:00:01' ntz,
              interval '1 02:03:04.000005' day to second i, array(1, null) a,
              map('k', array(struct(1 as n))) mp) as value
            """);
    Udf same = CODE.udf("same").returns(values.schema().apply(0).dataType().catalogString());
    assertThat(python.withColumn(values, "value", same).collectAsList())
        .isEqualTo(values.collectAsList());
  }

  @Test
  void otherColumnsPassThroughWithTheirTypesAndNames() {
    Dataset<Row> odd =
        SPARK
            .sql(
                """
                select id, 1 as `a.b`, 2 as twin, 3 as twin, 'A' collate utf8_lcase as c,
                  cast(x'ff' as string) as broken, parse_json('{"a": 1}') as v, null as nothing,
                  interval '1-2' year to month as ym, make_interval(1, 2, 3, 4) as ci,
                  interval 3 hours as h, struct(id, id) as pair from range(0, 100, 1, 1)
                """)
            .select(col("*"), col("id").as("noted", Metadata.fromJson("{\"comment\": \"kept\"}")));
    Dataset<Row> result = python.withColumn(odd, "p", CODE.udf("plus")).drop("p");
    assertThat(result.schema()).isEqualTo(odd.schema());
    assertThat(result.selectExpr("*", "hex(broken)").collectAsList().toString())
        .isEqualTo(odd.selectExpr("*", "hex(broken)").collectAsList().toString());
  }

  @Test
  void billAddsUpTheTasks() {
    Dataset<Row> result = python.apply(rows, Step.of(CODE.udf("Repeat").returns("i int")));
    assertThat(result.collectAsList()).hasSize(499);
    Bill bill = python.bill();
    assertThat(List.of(bill.rowsIn(), bill.rowsOut(), bill.batches(), bill.spilledBytes()))
        .containsExactly(500L, 499L, 8L, 0L);
    assertThat(List.of(bill.bytesSent(), bill.bytesReceived())).allMatch(bytes -> bytes > 500);
    assertThat(bill.peakWorkerBytes()).isGreaterThan(1 << 20);
    assertThat(bill.time(Phase.FUNCTION)).isPositive();
    assertThat(bill.toString())
        .startsWith("rows in 500, rows out 499, batches 8,")
        .contains("function " + bill.time(Phase.FUNCTION).toMillis() + " ms");
  }

  @Test
  void nothingRunsBeforeAnAction() {
    Step total = Step.of(CODE.udf("total")).groupBy(List.of("k"));
    Dataset<Row> result = python.apply(python.withColumn(rows, "p", CODE.udf("plus")), total);
    assertThat(result.schema().toDDL()).isEqualTo("k BIGINT,total BIGINT");
    assertThat(python.bill().rowsIn()).isZero();
  }

  @Test
  void mistakesAreRefusedOnTheDriver() {
    Step total = Step.of(CODE.udf("total")).groupBy(List.of("k"));
    assertThatThrownBy(() -> python.withColumn(rows, "p", CODE.udf("plus"), "absent"))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("no column absent");
    assertThatThrownBy(() -> python.apply(rows.selectExpr("id", "'a' collate utf8_lcase k"), total))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("k has a collation");
    Dataset<Row> named = rows.selectExpr("*", "'a' collate utf8_lcase name");
    assertThatThrownBy(() -> python.apply(named, total.over(Window.orderedBy("name"))))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("name has a collation");
    assertThatThrownBy(() -> python.withColumn(rows, "t", CODE.udf("total")))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("withColumn takes row, scalar and iterator functions");
    assertThatThrownBy(() -> python.cogroup(rows, rows, total))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("no use for a second table");
  }

  private static String view(Dataset<Row> table) {
    String name = "t" + System.identityHashCode(table);
    table.createOrReplaceTempView(name);
    return name;
  }

  private static void assertSame(Dataset<Row> actual, Dataset<Row> expected) {
    assertThat(actual.dtypes()).isEqualTo(expected.dtypes());
    assertThat(actual.collectAsList())
        .containsExactlyInAnyOrderElementsOf(expected.collectAsList());
  }
}
