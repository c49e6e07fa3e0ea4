package dev.udfbridge.spark;

import static dev.udfbridge.spark.Cluster.SPARK;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import dev.udfbridge.Mode;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Step;
import dev.udfbridge.Udf;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows keep their values and their order, whether they go as Arrow columns or packed. */
class LayoutTest {
  private static final PythonModule CODE =
      PythonModule.source(
          """
          from collections.abc import Iterator
          import pandas as pd
          import pyarrow as pa

          def plus(a, b=100) -> int: return a + b
          def count(*values) -> int: return len(values)
          def seven() -> int: return 7
          def same(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]: return batches
          def greedy(id: Iterator[pd.Series]) -> Iterator[pd.Series]: yield from list(id)
          """);

  private static final Map<String, String> LARGE_BATCHES =
      Map.of("spark.sql.execution.arrow.maxRecordsPerBatch", "3000");

  private final SparkBridge python = SparkBridge.of(SPARK);

  @Test
  void functionTakesTheColumnsThatItWouldFromTheWholeTable() {
    Dataset<Row> rows = SPARK.sql("select 'x' as t, 1L as b, 20L as A");
    assertRow(python.withColumn(rows, "r", CODE.udf("plus")), "x 1 20 21");
    assertRow(python.withColumn(rows.drop("b"), "r", CODE.udf("plus")), "x 20 120");
    assertRow(python.withColumn(rows, "r", CODE.udf("plus"), "b", "b"), "x 1 20 2");
    assertRow(python.withColumn(rows, "r", CODE.udf("count")), "x 1 20 3");
    assertRow(python.withColumn(rows, "r", CODE.udf("seven")), "x 1 20 7");
    assertRow(python.withColumn(rows.select(), "r", CODE.udf("seven")), "7");
  }

  @Test
  void resultReplacesItsNamesakeInPlace() {
    Dataset<Row> rows = SPARK.sql("select 'x' as t, 1L as b, 20L as a");
    assertRow(python.withColumn(rows, "T", CODE.udf("plus")), "21 1 20");
    assertRow(python.withColumn(rows, "b", CODE.udf("plus")), "x 21 20");
  }

  @ParameterizedTest
  @ValueSource(strings = {"CODEGEN_ONLY", "NO_CODEGEN"})
  void packedRowsComeBackAsTheyWere(String codegen) {
    SparkSession spark = Cluster.sessionWith(LARGE_BATCHES);
    spark.conf().set("spark.sql.codegen.factoryMode", codegen);
    Dataset<Row> rows = seeded(spark);
    assertThat(python.withColumn(rows, "r", CODE.udf("plus"), "id").collectAsList())
        .isEqualTo(rows.withColumn("r", expr("id + 100")).collectAsList());
  }

  @Test
  void tableMayBeTooWideForWholeStageCode() {
    Dataset<Row> rows =
        SPARK
            .range(0, 100, 1, 1)
            .selectExpr(
                IntStream.range(0, 130)
                    .mapToObj(i -> "nullif(id, %d) + %<d as n%<d".formatted(i))
                    .toArray(String[]::new));
    assertThat(python.withColumn(rows, "r", CODE.udf("plus"), "n129").collectAsList())
        .isEqualTo(rows.withColumn("r", expr("n129 + 100")).collectAsList());
  }

  @Test
  void arrowColumnsComeBackAsTheyWere() {
    Dataset<Row> rows = seeded(Cluster.sessionWith(LARGE_BATCHES));
    Udf same = CODE.udf("same").mode(Mode.MAP).returns(rows.schema().catalogString());
    assertThat(python.apply(rows, Step.of(same)).collectAsList()).isEqualTo(rows.collectAsList());
  }

  @Test
  void rowsSpillWhileAFunctionReadsAhead() {
    Dataset<Row> rows =
        Cluster.sessionWith(LARGE_BATCHES)
            .sql("select id, lpad(id, 8000, '0') as padding from range(0, 12000, 1, 1)");
    Dataset<Row> result = python.withColumn(rows, "r", CODE.udf("greedy").returns("long"));
    assertRow(result.selectExpr("count_if(r = id and padding = lpad(r, 8000, '0'))"), "12000");
    assertThat(python.bill().spilledBytes()).isPositive();
    assertThat(python.bill().bytesSent()).isLessThan(1 << 20);
  }

  /**
   * Values of many types, a fifth of them NULL. Batches outgrow the first size of their vectors.
   */
  private static Dataset<Row> seeded(SparkSession spark) {
    String[] values = {
      "hash(id)",
      "xxhash64(id)",
      "float(hash(id) / 7)",
      "xxhash64(id) / 7",
      "date_from_unix_date(hash(id) % 20000)",
      "timestamp_micros(xxhash64(id) % 1000000000000000)",
      "cast(timestamp_seconds(hash(id)) as timestamp_ntz)",
      "repeat('é', pmod(hash(id), 1 + int(id / 50)))",
      "id % 3 = 0",
      "cast(hash(id) / 7 as decimal(30, 4))",
      "array(struct(id as n), null)"
    };
    Dataset<Row> rows = spark.range(0, 7000, 1, 1).toDF();
    for (int i = 0; i < values.length; i++) {
      String value = "if(pmod(hash(id, %d), 5) = 0, null, %s)".formatted(i, values[i]);
      rows = rows.withColumn("v" + i, expr(value));
    }
    return rows;
  }

  private static void assertRow(Dataset<Row> result, String expected) {
    assertThat(result.collectAsList()).map(row -> row.mkString(" ")).containsExactly(expected);
  }
}
