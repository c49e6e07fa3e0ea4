package dev.udfbridge.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.udfbridge.Table;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CsvTypesTest extends FileFixture {
  /** A file of one column, from cells that are joined by {@code &}. */
  private Path column(String cells) throws IOException {
    return save("column.csv", "v\n\"" + cells.replace("&", "\"\n\"") + "\"\n");
  }

  private static Table table(String type, String values) {
    return new Table("v:" + type, values.replace('&', '\n') + "\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1&NA&-3                           | bigint        | 1&""&-3
          007&12                            | string        | 007&12
          +4915112345678&12                 | string        | +4915112345678&12
          9223372036854775807&1             | bigint        | 9223372036854775807&1
          9223372036854775808&1             | string        | 9223372036854775808&1
          9007199254740993&0.5              | decimal(38,1) | 9007199254740993.0&0.5
          0.12345678901234567891&1          | decimal(38,20)| 0.12345678901234567891&1.00000000000000000000
          0.00100000000000000001&1          | decimal(38,20)| 0.00100000000000000001&1.00000000000000000000
          0.30000000000000004&1e3&NaN&-inf  | double        | 0.30000000000000004&1000.0&NaN&-Infinity
          9007199254740993.0&1.0            | decimal(38,1) | 9007199254740993.0&1.0
          1.234&2.345                       | double        | 1.234&2.345
          1,234.5&2,000&(3.5)&−4            | double        | 1234.5&2000.0&-3.5&-4.0
          1.234,5&2.000&0,5                 | double        | 1234.5&2000.0&0.5
          1,234,567&2,000&1 000             | bigint        | 1234567&2000&1000
          1,234.5&-&NA&1'000                | double        | 1234.5&""&""&1000.0
          13.01.2024&NA&2024.02.03          | date          | 2024-01-13&""&2024-02-03
          1.5&2&x                           | string        | 1.5&2&x
          1.5e999&2                         | string        | 1.5e999&2
          192.168.100.200&10.100.100.100    | string        | 192.168.100.200&10.100.100.100
          TRUE&false&null                   | boolean       | true&false&""
          2024-02-29&NA                     | date          | 2024-02-29&""
          2024-02-29&2023-02-29             | string        | 2024-02-29&2023-02-29
          01/02/2024&13/02/2024             | date          | 2024-02-01&2024-02-13
          1/2/2024&2/13/2024 1:30 PM        | timestamp_ntz | 2024-01-02T00:00:00&2024-02-13T13:30:00
          2 Jan 2024&March 3, 2024&2024/1/2 | date          | 2024-01-02&2024-03-03&2024-01-02
          2024-01-02 03:04:05.123456789     | timestamp_ntz | 2024-01-02T03:04:05.123456789
          2024-01-02T03:04:05+01:00         | timestamp     | 2024-01-02T02:04:05Z
          23:59:59.123456789                | time          | 23:59:59.123456789
          """)
  void infersATypeThatLosesNothing(String cells, String type, String values) throws IOException {
    assertThat(read(column(cells))).isEqualTo(table(type, values));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          01/02/2024&03/04/2024 | 01/02/2024 | --date-format
          13/02/2024&02/13/2024 | 02/13/2024 | month-first among day-first
          1/2/24&13/2/24        | 1/2/24     | two-digit year
          1,234&5               | 1,234      | --decimal-separator
          """)
  void namesWhatCanBeReadInTwoWays(String cells, String value, String fix) throws IOException {
    refusal(column(cells), DEFAULTS).hasMessageContainingAll("column v", value, fix);
  }

  @Test
  void optionsSettleWhatIsAmbiguous() throws IOException {
    assertThat(read(column("01/02/24&03/04/24 05:06"), DEFAULTS.withDateFormat("%d/%m/%y")))
        .isEqualTo(table("timestamp_ntz", "2024-02-01T00:00:00&2024-04-03T05:06:00"));
    assertThat(read(column("1,234&5"), DEFAULTS.withDecimalSeparator(".")))
        .isEqualTo(table("bigint", "1234&5"));
    assertThat(read(column("1,234&5"), DEFAULTS.withDecimalSeparator(",")))
        .isEqualTo(table("double", "1.234&5.0"));
    refusal(column("01/02/2024&02/13/2024"), DEFAULTS.withDateFormat("%d/%m/%Y"))
        .hasMessageContaining("02/13/2024");
  }

  @Test
  void otherColumnsShowTheDecimalSeparator() throws IOException {
    assertThat(read(save("a.csv", "a;b\n1.234;0,5\n")).rows()).isEqualTo("1234,0.5\n");
    refusal(save("b.csv", "a;b\n1.234;5\n"), DEFAULTS).hasMessageContaining("--decimal-separator");
  }

  @Test
  void aLateRowChangesTheTypeOfItsColumn() throws IOException {
    Table table = read(save("late.csv", "a,b,c\n" + "1,2,\n".repeat(30_000) + "1.5,02,7\n"));
    assertThat(table.types()).isEqualTo("a:double b:string c:bigint");
    assertThat(table.rows()).hasLineCount(30_001).endsWith("1.0,2,\n1.5,02,7\n");
  }

  /** The rows past the first few thousand are surveyed, and converted, in quicker ways. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          12                   | NA
          12                   | 1 000
          1.5                  | 0.12345678901234567891
          1,5                  | 1.234,5
          true                 | 1
          2024-01-31           | 2023-02-29
          2024-01-31 10:00:00  | 2024-01-31 10:00:00.1234567
          2024-01-31T10:00:00Z | 2024-01-31T10:00:00 UTC
          01/02/2024           | 2/13/2024 1:30 PM
          01.02.2024           | 13 02 2024
          """)
  void aLateValueCountsAsAnEarlyOneDoes(String usual, String late) throws IOException {
    Table early = read(column(usual + "&" + late));
    Table table = read(column((usual + "&").repeat(5000) + late));
    assertThat(table.types()).isEqualTo(early.types());
    assertThat(table.rows()).hasLineCount(5001).endsWith(early.rows());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int        | 3.5
          bigint     | 3.5
          bigint     | 1e-1
          double     | 1.5e999
          tinyint    | 128
          float      | 1e39
          date       | 2024-01-02 03:04:05
          timestamp  | 2024-01-02 03:04:05.1234567
          timestamp  | 2024-03-31 02:30:00
          timestamp  | 2024-10-27 02:30:00
          array<int> | [1.5]
          """)
  void refusesWhatDoesNotFitADeclaredType(String type, String cell) throws IOException {
    refusal(column(cell), DEFAULTS.withSchema("V " + type).withTimeZone("Europe/Paris"))
        .hasMessageContainingAll("column v holds", "does not fit", "--schema");
  }

  @Test
  void aWallTimeIsInTheSessionZone() throws IOException {
    ReadOptions options = DEFAULTS.withSchema("v timestamp");
    assertThat(read(column("2024-07-01 12:00"), options.withTimeZone("Europe/Paris")).rows())
        .isEqualTo("2024-07-01T10:00:00Z\n");
    assertThat(read(column("2024-07-01 12:00"), options.withTimeZone("-05:30")).rows())
        .isEqualTo("2024-07-01T17:30:00Z\n");
  }
}
