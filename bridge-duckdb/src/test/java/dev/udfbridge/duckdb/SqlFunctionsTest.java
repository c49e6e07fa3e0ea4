package dev.udfbridge.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.udfbridge.Bridge;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Serializer;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.FunctionException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.error.WorkerCrashException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlFunctionsTest {
  private static final PythonModule MODULE =
      PythonModule.source(
          """
          from __future__ import annotations
          import itertools, os, time
          import pandas as pd
          from udfbridge import pandas_udf
          _numbers = itertools.count()
          def same(x): return x
          def shown(*values) -> str: return " ".join(map(repr, values))
          def add(a, b=10) -> int: return a + b
          def ticket() -> int: return next(_numbers)
          @pandas_udf("long")
          def batch_size(x: pd.Series) -> pd.Series: return x * 0 + len(x)
          def total(x: pd.Series) -> float: return x.sum()
          def invert(x) -> float: return 1 / x
          def wrong(x) -> int: return "seven"
          def crash(x) -> int: os._exit(9)
          def fail_or_hang(x, flag) -> int:
              if x > 0: open(flag, "w").close()
              while x > 0 or not os.path.exists(flag): time.sleep(0.01)
              raise KeyError(x)
          def logged(path) -> str:
              with open(path, "a") as log: log.write("x")
              return "ten"
          """);

  private static Bridge bridge;
  private static Connection connection;
  private static SqlFunctions functions;

  @BeforeAll
  static void register() throws SQLException {
    bridge = Bridge.builder().workers(2).build();
    connection = DriverManager.getConnection("jdbc:duckdb:");
    functions = SqlFunctions.on(connection, bridge).registerAll(MODULE);
    column("SET TimeZone = 'America/New_York'; SET threads = 2; SELECT 1");
  }

  @AfterAll
  static void releaseEverything() throws SQLException {
    functions.close();
    assertThat(failure("SELECT ticket()")).hasMessageContaining("does not exist");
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

  private static BridgeException failure(String query) {
    return functions.explain(catchThrowableOfType(SQLException.class, () -> column(query)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          boolean; true, false
          tinyint; (-128)::TINYINT
          smallint; 32767::SMALLINT
          int; 0, -7
          bigint; 9223372036854775807
          float; 1.1::FLOAT, 'nan'
          double; 0.1::DOUBLE + 0.2, '-inf', 5e-324, 0
          decimal(38,9); -12345678901234567890123456789.123456789
          decimal(15,8); 1234567.12345678, 0.00000001
          string; 'é"\\😀' || chr(0), '', 'null', '[1]'
          binary; '\\x00\\xFFa\\x5C\\x22'::BLOB, ''
          date; DATE '0001-01-01', '9999-12-31', '1970-01-01'
          time; TIME '23:59:59.999999', '00:00'
          timestamp_ntz; TIMESTAMP '1969-12-31 23:59:59.000001', '0044-03-15'
          timestamp; TIMESTAMPTZ '2024-11-03 06:30:00+00', '1850-01-01 00:00:00+00'
          interval day to second; to_microseconds(-123456789012345678), INTERVAL 3 DAY
          """)
  void valuesCrossExactlyAloneAndNested(String type, String values) throws SQLException {
    // A function object of its own for each case, so that all cases share two workers.
    String nested = "struct<`a \"b`: array<%s>, m: map<%<s, %<s>, n: void>".formatted(type);
    String table = " FROM unnest([" + values + ", NULL]) AS t(v)";
    String whole =
        "{'a \"b': [v, NULL], m: CASE WHEN v IS NOT NULL THEN map([v], [v]) END, n: NULL}";
    assertThat(roundTrip(type, "v", table)).containsOnly("true");
    assertThat(roundTrip(nested, whole, table)).containsOnly("true");
  }

  private static List<String> roundTrip(String type, String value, String table)
      throws SQLException {
    try (SqlFunctions own = SqlFunctions.on(connection, bridge)) {
      own.register("echo", MODULE.udf("same").returns(type).serializer(Serializer.PICKLE));
      return column("SELECT echo(%s) IS NOT DISTINCT FROM %<s".formatted(value) + table);
    }
  }

  @Test
  void argumentsArriveAsPythonsOwnValues() throws SQLException {
    assertThat(
            column(
                """
                SELECT shown(NULL, 1.50, sum(2), 255::UTINYINT, 18446744073709551615::UBIGINT,
                  'b'::ENUM('a'')', 'b'), '{"a":1}'::JSON, (1, 'x'), [1, 2]::INT[2], map(),
                  INTERVAL '1 day -2.5 seconds', TIMESTAMP_S '2020-01-02')"""))
        .containsExactly(
            "None Decimal('1.50') 2 255 Decimal('18446744073709551615') 'b' '{\"a\":1}'"
                + " Row(col1=1, col2='x') [1, 2] {}"
                + " datetime.timedelta(seconds=86397, microseconds=500000)"
                + " datetime.datetime(2020, 1, 2, 0, 0)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT add(add(i), add(i, i)) FROM t ORDER BY add(0, -i); 16 13 10
          SELECT i FROM t WHERE add(i) > 10; 1 2
          SELECT add(count(*)::INT) FROM t GROUP BY add(i % 2) HAVING add(min(i)::INT) = 10; 12
          SELECT a.i FROM t a JOIN t b ON add(a.i, 2) = b.i; 0
          SELECT sum(add(i)) OVER (ORDER BY i) FROM t; 10 21 33
          SELECT list_transform([1], lambda x: add(x, i))[1] FROM t; 1 2 3
          SELECT add(b := 1, a := (SELECT max(i) FROM t)); 3
          SELECT CASE WHEN i > 0 THEN invert(i) END FROM t; null 1.0 0.5
          SELECT count(DISTINCT ticket()) + count(DISTINCT shown(ticket())) FROM t; 6
          """)
  void worksInAnyExpression(String query, String expected) throws SQLException {
    List<String> values = column("WITH t AS (SELECT i::INT AS i FROM range(3) r(i)) " + query);
    assertThat(String.join(" ", values)).isEqualTo(expected);
  }

  @Test
  void takesParametersOfAPreparedStatement() throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement("SELECT add(?)")) {
      statement.setInt(1, 5);
      ResultSet rows = statement.executeQuery();
      assertThat(rows.next()).isTrue();
      assertThat(rows.getLong(1)).isEqualTo(15);
    }
  }

  @Test
  void callsInBatches() throws SQLException {
    assertThat(column("SELECT DISTINCT batch_size(i) FROM range(4096) t(i)"))
        .containsExactly("2048");
  }

  @Test
  void saysWhatAQueryCannotCall() {
    assertThat(functions.refused()).containsOnlyKeys("same", "total");
    assertThat(failure("SELECT same(1)")).hasMessageContaining("return type is unknown");
    assertThat(failure("SELECT TOTAL(i) FROM range(3) t(i)")).hasMessageContaining("grouped-agg");
    assertThat(failure("SELECT add()")).hasMessageContaining("(a, b)");
    assertThat(failure("SELECT shown('1'::BIT)"))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("shown", "BIT");
    assertThatThrownBy(() -> functions.register("ADD", MODULE.udf("invert")))
        .hasMessageContaining("another function has that name");
  }

  @Test
  void refusesArgumentsThatPythonCannotHold() {
    for (String value :
        List.of(
            "INTERVAL 1 MONTH",
            "'infinity'::DATE",
            "'-infinity'::TIMESTAMP",
            "TIMESTAMP_NS '2020-01-01 00:00:00.000000001'",
            "9223372036854775808::HUGEINT")) {
      assertThat(failure("SELECT wrong(" + value + ")"))
          .isInstanceOf(ValueException.class)
          .hasMessageContaining("no exact value");
    }
  }

  @Test
  void aFailureKeepsItsClassAndTheNextQueryWorks() throws SQLException {
    assertThat(failure("SELECT invert((i - 5000)::INT) FROM range(9000) t(i)"))
        .isInstanceOf(FunctionException.class)
        .hasMessageContainingAll("ZeroDivisionError", "The call was invert(0).");
    assertThat(failure("SELECT wrong(1)")).isInstanceOf(ValueException.class);
    assertThat(failure("SELECT crash(1)")).isInstanceOf(WorkerCrashException.class);
    assertThat(failure("SELECT nope")).isInstanceOf(SetupException.class);
    assertThat(column("SELECT invert(4)")).containsExactly("0.25");
  }

  @Test
  @Timeout(300)
  void aFailureStopsTheOtherCalls(@TempDir Path folder) throws SQLException {
    column("CREATE TABLE big AS FROM range(300000) t(i); SELECT 1");
    String flag = Sql.text(folder.resolve("hanging").toString());
    assertThat(failure("SELECT sum(fail_or_hang(i, " + flag + ")) FROM big"))
        .isInstanceOf(FunctionException.class);
    assertThat(Thread.interrupted()).isFalse();
  }

  @Test
  void findsAFailureThatAStreamingConnectionLoses() throws SQLException {
    try (Connection streaming =
            DriverManager.getConnection("jdbc:duckdb:;jdbc_stream_results=true");
        SqlFunctions own = SqlFunctions.on(streaming, bridge).register("f", MODULE.udf("invert"));
        Statement statement = streaming.createStatement()) {
      var thrown = catchThrowableOfType(SQLException.class, () -> statement.execute("SELECT f(0)"));
      assertThat(own.explain(thrown)).isInstanceOf(FunctionException.class);
    }
  }

  @Test
  void aQueryThatFailsRunsOnlyOnce(@TempDir Path folder) throws IOException {
    Path log = folder.resolve("log");
    String query = "SELECT logged(" + Sql.text(log.toString()) + ")::INT";
    assertThatThrownBy(() -> csv(query))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("'ten'");
    assertThat(Files.readString(log)).isEqualTo("x");
  }

  @Test
  void aPrivateQueryKeepsItsNamesAndOrder() throws IOException {
    assertThat(csv("SELECT add(i), i AS a, i AS a FROM range(2) t(i) ORDER BY i DESC; -- done"))
        .isEqualToIgnoringCase("\"\"\"add\"\"(i)\",a,a\n11,1,1\n10,0,0\n");
    assertThat(csv("CREATE TABLE t AS SELECT 1 AS n; SELECT add(n) AS m FROM t"))
        .isEqualTo("m\n11\n");
  }

  private static String csv(String query) throws IOException {
    try (ArrowReader rows = Sql.query(query, bridge, List.of(MODULE), "UTC")) {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      DataFiles.writeCsv(rows, out, "UTC");
      return out.toString(UTF_8);
    }
  }
}
