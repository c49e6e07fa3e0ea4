package dev.udfbridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.error.SetupException;
import java.math.BigDecimal;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class JdbcAndRejectsTest {
  private static final PythonModule CODE =
      PythonModule.source(
          """
          def row(value): return 60 // value
          def scalar(value):
              if (value == 0).any(): raise ZeroDivisionError("no zero, please")
              return 60 // value
          """);
  private static final BufferAllocator MEMORY = new RootAllocator();
  private static final Bridge BRIDGE =
      Bridge.builder().workers(2).maxRecordsPerBatch(4).allocator(MEMORY).build();

  record Rejected(long value, String error) {}

  record Sale(
      long id,
      Optional<Integer> count,
      BigDecimal price,
      LocalDateTime sold,
      Instant paid,
      UUID tag) {}

  @AfterAll
  static void close() {
    BRIDGE.close();
    MEMORY.close();
  }

  @Test
  void setsBadRowsAsideWithTheirOriginalValues() {
    for (Mode mode : List.of(Mode.ROW, Mode.SCALAR)) {
      List<Rejected> rejected = new ArrayList<>();
      Udf udf = CODE.udf(mode.toString()).mode(mode).returns("long");
      Pipeline job =
          BRIDGE
              .from(List.of(1L, 0L, 2L, 3L, 0L, 0L, 0L, 0L, 4L), Long.class)
              .withColumnOrReject("value", udf, bad -> rejected.addAll(bad.toList(Rejected.class)));
      assertThat(job.toList(Long.class)).containsExactly(60L, 30L, 20L, 15L);
      assertThat(rejected)
          .hasSize(5)
          .allMatch(bad -> bad.value() == 0 && bad.error().startsWith("ZeroDivisionError: "));
    }
  }

  @Test
  void readsAResultSetExactlyAndClosesIt() throws SQLException {
    try (var database = DriverManager.getConnection("jdbc:h2:mem:");
        Statement statement = database.createStatement()) {
      ResultSet rows =
          statement.executeQuery(
              """
              select cast(9007199254740993 as bigint) id, cast(null as int) "count", cast(1.5 as decimal(9,2)) price,
                timestamp '2024-03-31 01:30:00.123456' sold,
                timestamp with time zone '2024-01-01 12:00:00+02:00' paid,
                cast('00000000-0000-0000-0000-000000000007' as uuid) tag
              """);
      assertThat(BRIDGE.from(rows).toList(Sale.class))
          .containsExactly(
              new Sale(
                  9007199254740993L,
                  Optional.empty(),
                  new BigDecimal("1.50"),
                  LocalDateTime.parse("2024-03-31T01:30:00.123456"),
                  Instant.parse("2024-01-01T10:00:00Z"),
                  new UUID(0, 7)));
      assertThat(rows.isClosed()).isTrue();
      assertThatThrownBy(() -> BRIDGE.from(statement.executeQuery("select array[1] tags")))
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("TAGS");
    }
  }
}
