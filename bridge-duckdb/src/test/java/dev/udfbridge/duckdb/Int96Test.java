package dev.udfbridge.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

/** Timestamps as Hive, Impala and Spark write them, in files that pyarrow makes. */
class Int96Test extends FileFixture {
  private static final String SCRIPT =
      """
      import os, sys, pyarrow as pa, pyarrow.parquet as pq
      os.chdir(sys.argv[1])
      def save(name, **columns):
          os.makedirs(os.path.dirname(name), exist_ok=True)
          pq.write_table(pa.table(columns), name, use_deprecated_int96_timestamps=True, store_schema=False)
      ns = pa.timestamp("ns")
      far = pa.array([253402300799999999], pa.timestamp("us"))
      save("far/a.parquet", t=far)
      save("fine/a.parquet", t=pa.array([1000, None], ns))
      save("fine/b.parquet", t=pa.array([-1], ns))
      save("deep/a.parquet", m=pa.array([[("k", {"n": 1, "l": [None, 1]})]],
           pa.map_(pa.string(), pa.struct([("n", pa.int32()), ("l", pa.list_(ns))]))))
      save("both/a.parquet", t=pa.array([1], ns), until=far)
      """;

  @Test
  void noDigitAndNoYearIsLost() throws IOException, InterruptedException {
    String python = System.getenv().getOrDefault("UDF_BRIDGE_PYTHON", "python3");
    Process writer =
        new ProcessBuilder(python, "-c", SCRIPT, folder.toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(writer.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(writer.waitFor()).as(output).isZero();

    assertThat(read(folder.resolve("far")).rows()).isEqualTo("9999-12-31T23:59:59.999999Z\n");
    assertThat(read(convert(folder.resolve("fine"), DEFAULTS, "copy.parquet")).rows())
        .isEqualTo("1970-01-01T00:00:00.000001Z\n\"\"\n1969-12-31T23:59:59.999999999Z\n");
    assertThat(read(folder.resolve("deep")).rows()).contains("1970-01-01T00:00:00.000000001Z");
    refusal(folder.resolve("both"), DEFAULTS)
        .hasMessageContainingAll("Column t", "below a microsecond", "column until");
  }
}
