package dev.udfbridge.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.error.InputException;
import dev.udfbridge.error.SetupException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTest extends FileFixture {
  private String query(String sql, ArrowReader table, String zone) throws IOException {
    try (ArrowReader rows = Sql.query(sql, Map.of("t", table), zone, allocator)) {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      DataFiles.writeCsv(rows, out, "UTC");
      return out.toString(UTF_8);
    }
  }

  private ArrowReader table(String csv) throws IOException {
    return open(save("t.csv", csv), DEFAULTS);
  }

  private static String numbers(int from, int count) {
    return IntStream.range(from, from + count)
        .mapToObj(i -> i + "\n")
        .collect(Collectors.joining("", "n\n", ""));
  }

  @Test
  void keepsInputOrder() throws IOException {
    assertThat(query("SELECT n + 1 AS n FROM t", table(numbers(0, 150_000)), "UTC"))
        .isEqualTo(numbers(1, 150_000));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Asia/Tokyo", "+09:00", "UTC+9"})
  void usesTheSessionZone(String zone) throws IOException {
    assertThat(query("SELECT hour(to_timestamp(0)) AS h", table("n\n1\n"), zone))
        .isEqualTo("h\n9\n");
  }

  @Test
  void namesWhatIsWrongWithAQuery() {
    assertThatThrownBy(() -> query("SELECT nope FROM t", table("n\n1\n"), "UTC"))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("nope");
    assertThatThrownBy(() -> query("SELECT s::INT FROM t", table("s\nten\n"), "UTC"))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("'ten'");
  }

  @Test
  void refusesToScanAStreamTwice() {
    assertThatThrownBy(() -> query("FROM t UNION ALL FROM t", table("n\n1\n"), "UTC"))
        .isInstanceOf(SetupException.class);
  }

  @Test
  void keepsTheClassOfATablesFailure() throws IOException {
    ArrowReader source = table("n\n1\n");
    ArrowReader failing =
        new ArrowReader(allocator) {
          @Override
          public boolean loadNextBatch() {
            throw new InputException("Torn.");
          }

          @Override
          public long bytesRead() {
            return 0;
          }

          @Override
          protected void closeReadSource() throws IOException {
            source.close();
          }

          @Override
          protected Schema readSchema() throws IOException {
            return source.getVectorSchemaRoot().getSchema();
          }
        };
    assertThatThrownBy(() -> query("FROM t", failing, "UTC")).isInstanceOf(InputException.class);
  }
}
