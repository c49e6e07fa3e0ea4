package dev.udfbridge.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.Bridge;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Serializer;
import dev.udfbridge.Udf;
import dev.udfbridge.error.FunctionException;
import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each shortcut of a query, against the general way. */
class SqlFastPathsTest {
  private static final PythonModule MODULE =
      PythonModule.source(
          """
          def same(x): return x
          def invert(x) -> float: return 1 / x
          from datetime import timedelta
          def span(days) -> timedelta: return timedelta(days=days, hours=1)
          """);

  private static Bridge bridge;
  private static Connection connection;

  @BeforeAll
  static void open() throws SQLException {
    bridge = Bridge.builder().workers(1).build();
    connection = DriverManager.getConnection("jdbc:duckdb:");
  }

  @AfterAll
  static void close() throws SQLException {
    connection.close();
    bridge.close();
    assertThat(bridge.allocator().getAllocatedMemory()).isZero();
  }

  private static List<String> column(String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) {
        values.add(rows.getString(1));
      }
      return values;
    }
  }

  /** {@code value} is made from h, a random 64-bit number. */
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          bigint; (h::HUGEINT - 9223372036854775808)::BIGINT
          double; ['nan', 'inf', '-0.0', 5e-324::VARCHAR, (h / 7)::VARCHAR][(h % 5)::INT + 1]::DOUBLE
          string; left(repeat(['a', 'é', '😀', chr(0)][(h % 4)::INT + 1] || h, 3), (h // 4 % 40)::INT)
          string; repeat('x', (h % 3 + 11)::INT)
          string; ''
          string; ['a', 'a rather long label'][(h % 2)::INT + 1]::ENUM('a', 'a rather long label')
          boolean; h % 2 = 0
          tinyint; ((h % 256)::INT - 128)::TINYINT
          smallint; ((h % 65536)::INT - 32768)::SMALLINT
          int; ((h % 4294967296)::BIGINT - 2147483648)::INT
          float; (h / 7)::FLOAT
          date; DATE '1900-01-01' + (h % 90000)::INT
          timestamp_ntz; make_timestamp((h >> 12)::BIGINT - (1::BIGINT << 51))
          timestamp; make_timestamptz((h >> 12)::BIGINT - (1::BIGINT << 51))
          """)
  void wholeColumnsCrossAsSingleValuesDo(String type, String value) throws SQLException {
    assertThat(SqlVectors.OF_DRIVER).isNotNull();
    Random random = new Random(value.hashCode());
    Udf same = MODULE.udf("same").returns(type).serializer(Serializer.PICKLE);
    try (SqlFunctions whole = SqlFunctions.on(connection, bridge).register("whole", same);
        SqlFunctions each = new SqlFunctions(connection, bridge, null).register("one", same)) {
      for (int rows : List.of(1, 63, 64, 65, 2048, 2049 + random.nextInt(4000))) {
        // From no NULL to all of them, and with a filter, whose rows are not side by side.
        String table =
            """
             FROM (SELECT i, CASE WHEN hash(h) %% 3 >= %d THEN %s END AS v
               FROM (SELECT i, hash(i, %d) AS h FROM range(%d) t(i))
               WHERE i = 0 OR h %% 7 >= %d) ORDER BY i"""
                .formatted(random.nextInt(4), value, random.nextInt(), rows, random.nextInt(2));
        assertThat(column("SELECT whole(v)::VARCHAR " + table))
            .as(table)
            .isEqualTo(column("SELECT one(v)::VARCHAR " + table))
            .isEqualTo(column("SELECT v::VARCHAR " + table));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        """
        SELECT invert(i + 1), i % 2 = 0 AS "a b", i::INT AS n, (i % 9)::TINYINT, i::SMALLINT, i::FLOAT,
          (i / 8)::DECIMAL(9,3), i::DECIMAL(30,2), nullif(i, 3)::VARCHAR AS t, 'x'::BLOB,
          DATE '2020-01-01' + n, make_timestamp(i), to_timestamp(i), NULL AS nothing
        FROM range(5000) t(i) ORDER BY hash(i)""",
        "SELECT invert(i) AS x FROM range(0) t(i)",
        "SELECT [invert(2)] AS x, 'a'::ENUM('a') AS e",
        "CREATE TABLE t AS SELECT 4 AS n; SELECT invert(n) AS x FROM t"
      })
  void aQueryWritesTheFileThatItsRowsWould(String query, @TempDir Path folder)
      throws IOException, SQLException {
    Path direct = folder.resolve("direct.parquet");
    Path general = folder.resolve("general.parquet");

    Sql.write(query, bridge, List.of(MODULE), "Asia/Tokyo", direct);
    try (ArrowReader rows = Sql.query(query, bridge, List.of(MODULE), "Asia/Tokyo")) {
      DataFiles.write(rows, general, "Asia/Tokyo");
    }

    for (String view :
        List.of(
            "SELECT r::VARCHAR FROM %s r",
            "SELECT r::VARCHAR FROM (SELECT * EXCLUDE file_name FROM parquet_schema(%s)) r",
            "SELECT (key, value)::VARCHAR FROM parquet_kv_metadata(%s)")) {
      assertThat(column(view.formatted(Sql.file(direct))))
          .isEqualTo(column(view.formatted(Sql.file(general))));
    }
  }

  @Test
  void aQueryThatFailsLeavesTheOlderFile(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("out.parquet"), "older");
    String failing = "SELECT invert(i - 5000) FROM range(9000) t(i)";

    assertThatThrownBy(() -> write(failing, file)).isInstanceOf(FunctionException.class);
    assertThatThrownBy(() -> write(failing, null)).isInstanceOf(FunctionException.class);
    assertThatThrownBy(() -> write("SELECT 'ten'::INT", file)).isInstanceOf(SetupException.class);
    assertThatThrownBy(() -> write("SELECT 1 AS a, 2 AS A", file))
        .hasMessageContaining("two columns named");

    assertThat(file).hasContent("older");
    assertThat(folder.toFile().list()).containsExactly("out.parquet");
  }

  @Test
  void theLastStatementNeedGiveNoRows(@TempDir Path folder) {
    Path file = folder.resolve("own.csv");
    write("COPY (SELECT invert(4) AS x) TO " + Sql.text(file.toString()), null);
    assertThat(file).hasContent("x\n0.25");
  }

  @Test
  void intervalsAreWrittenExactlyInIso8601(@TempDir Path folder) {
    Path file = folder.resolve("out.csv");
    write(
        """
        SELECT span(1) a, span(200000) b, [span(-200000)] c, INTERVAL '14 months 2 days 1 hour' d,
          TIME '24:00:00' e""",
        file);
    assertThat(file)
        .hasContent("a,b,c,d,e\nPT25H,PT4800001H,\"[\"\"PT-4799999H\"\"]\",P14M2DT1H,24:00:00");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT to_hours(h) FROM unnest([NULL, 1, -2562048]) t(h)",
        "SELECT [{a: MAP {1: to_hours(4800001)}}]",
        "SET threads = 2; SELECT to_hours(4800001)"
      })
  void anIntervalThatWouldWrapIsRefused(String query, @TempDir Path folder) {
    assertThatThrownBy(() -> write(query, folder.resolve("out.csv")))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("292 years");
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'12:00:00+02'::TIMETZ",
        "['101'::BIT]",
        "{a: 1::UHUGEINT, b: 2}",
        "MAP {1: 12::BIGNUM}",
        "1::VARIANT"
      })
  void aResultThatWouldChangeIsRefused(String value, @TempDir Path folder) {
    Path file = folder.resolve("out.csv");
    for (String before : List.of("", "SELECT 1; ")) {
      assertThatThrownBy(() -> write(before + "SELECT " + value + " AS v", file))
          .isInstanceOf(SetupException.class)
          .hasMessageContainingAll("column v", "Cast it");
    }
    write("SELECT (%s)::VARCHAR, {BIT: 1, 'a BIT)': 'BIT,'::ENUM('BIT,')}".formatted(value), file);
  }

  @Test
  void rowsThatWaitForTheFileAreBounded(@TempDir Path folder) throws SQLException {
    Path file = folder.resolve("out.parquet");
    write("SELECT current_setting('operator_memory_limit') AS most", file);
    assertThat(column("SELECT parse_formatted_bytes(most) FROM " + Sql.file(file)))
        .containsExactly(Long.toString((512L << 20) * Runtime.getRuntime().availableProcessors()));
  }

  @Test
  void theWorkerThatListsTheFunctionsRunsThem() {
    try (Bridge fresh = Bridge.builder().build()) {
      Sql.write("SELECT invert(2)", fresh, List.of(MODULE), "UTC", null);
      assertThat(fresh.poolStats().startedWorkers()).isOne();
    }
  }

  private static void write(String query, Path file) {
    Sql.write(query, bridge, List.of(MODULE), "UTC", file);
  }
}
