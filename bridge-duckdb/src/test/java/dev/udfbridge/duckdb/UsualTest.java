package dev.udfbridge.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.udfbridge.duckdb.Tally.Mark;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UsualTest {
  private static final List<String> SEEDS =
      List.of(
          "0",
          "-12",
          "123456789012345",
          "9223372036854775807",
          "0.5",
          "-12.25",
          "1.234",
          "1,234",
          "0.0012345678901234567",
          "1234567890123.4567",
          "0.12345678901234567",
          "12,5",
          "1,234.5",
          "123,456,789,012.25",
          "1.234,5",
          "1e5",
          "1.5e5",
          "-1.234567890123456789e-05",
          "12.3456789012345678901",
          "true",
          "NA",
          "",
          "23:59:59.123456",
          "2023-02-28",
          "2024-12-31",
          "2024-04-30 23:59",
          "2024-01-31T23:59:59.123456",
          "2024-01-31T23:59:59.5+13:30",
          "2024-01-31 00:00:00Z",
          "31/01/2024",
          "02/28/2023 10:30",
          "12.12.2024",
          "2023/02/28",
          "28 Feb 2023",
          "01-Jan-2024 10:30",
          "30-04-2024 23:59:59");

  private record Cell(String text, Kind kind, Set<Mark> marks) {}

  @Test
  void aUsualCellAddsNothingToItsTally() throws IOException, SQLException {
    Random random = new Random(5);
    List<Cell> cells =
        classify(Stream.generate(() -> mutant(random)).limit(6000).distinct().toList());
    long matched = 0;
    for (int round = 0; round < 300; round++) {
      Tally tally = new Tally();
      random
          .ints(1 + round % 3, 0, cells.size())
          .mapToObj(cells::get)
          .forEach(cell -> tally.add(cell.kind, 1, cell.marks));
      Pattern usual = Pattern.compile(Usual.pattern(tally).orElse("(?!)"));
      List<Cell> passed =
          cells.stream().filter(cell -> usual.matcher(cell.text).matches()).toList();
      assertThat(passed).allMatch(c -> tally.has(c.kind) && c.marks.stream().allMatch(tally::has));
      matched += passed.size();
    }
    assertThat(matched).isGreaterThan(5000);
  }

  private static String mutant(Random random) {
    StringBuilder text = new StringBuilder(SEEDS.get(random.nextInt(SEEDS.size())));
    for (int edits = random.nextInt(3); edits > 0 && !text.isEmpty(); edits--) {
      int at = random.nextInt(text.length());
      String put = random.nextInt(5) == 0 ? "" : "" + "0123456789012.,-".charAt(random.nextInt(16));
      text.replace(at, at + (random.nextInt(4) == 0 ? 0 : 1), put);
    }
    return text.toString();
  }

  private static List<Cell> classify(List<String> texts) throws IOException, SQLException {
    String query =
        "SELECT cell, kind, %s FROM (SELECT 1 AS i, cell, %s AS kind FROM unnest(%s) AS t(cell))"
            .formatted(
                Arrays.stream(Mark.values()).map(mark -> mark.sql).collect(Collectors.joining(",")),
                Kind.sql("cell", null),
                Sql.texts(texts));
    try (Database database = Database.open()) {
      return database.list(
          query,
          row -> {
            Set<Mark> marks = EnumSet.noneOf(Mark.class);
            for (Mark mark : Mark.values()) {
              if (row.getBoolean(3 + mark.ordinal())) {
                marks.add(mark);
              }
            }
            return new Cell(row.getString(1), Kind.values()[row.getInt(2)], marks);
          });
    }
  }
}
