package dev.udfbridge.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.udfbridge.Table;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvLayoutTest extends FileFixture {
  private static final Table PRICES =
      new Table("id:bigint name:string price:double", "1,\"Zoë, B\",1.5\n2,NA,\n3,Al,20.25\n");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,name,price\n1,\"Zoë, B\",1.5\n2,NA,NA\n3,Al,20.25",
        "\ufeffid,name,price\r\n1,\"Zoë, B\",1.5\r\n2,NA,\r\n3,Al,20.25\r\n",
        "id,name,price\r\n1,\"Zoë, B\",1.5\n2,NA,\r3,Al,20.25\r\n",
        "id;name;price\n1;Zoë, B;1,5\n2;NA;\n3;Al;20,25\n",
        "sep=;\nid;name;price\n1;Zoë, B;1,5\n2;NA;\n3;Al;20,25\n",
        "id\tname\tprice\n1\tZoë, B\t1.5\n2\tNA\t\n3\tAl\t20.25\n",
        "Prices\nid,name,price\n1,\"Zoë, B\",1.5\n2,NA,\n3,Al,20.25\n",
        "Prices,,\n,,\nid,name,price\n1,\"Zoë, B\",1.5\n2,NA,\n3,Al,20.25\n,,\n,,\n",
        "Made,today\nBy,me\n\nid,name,price\n1,\"Zoë, B\",1.5\n2,NA,\n3,Al,20.25\n",
        "id,name,price\n\n1,\"Zoë, B\",1.5\n   \n2,NA,\n3,Al,20.25\n\n\n",
        "id , name , price\n1,   \"Zoë, B\" , 1.5 \n2, NA , \n 3, Al, 20.25\n",
        "id,name,price,\n1,\"Zoë, B\",1.5,\n2,NA,,\n3,Al,20.25,\n",
        "\"id\",\"name\",\"price\"\n\"1\",\"Zoë, B\",\"1.5\"\n\"2\",\"NA\",\"\"\n3,Al,20.25\n"
      })
  void readsOneTableHoweverItWasSaved(String text) throws IOException {
    assertThat(read(save("prices.csv", text))).isEqualTo(PRICES);
  }

  @Test
  void readsAnyMixOfLineEndsAndKeepsThoseInQuotes() throws IOException {
    Random random = new Random(7);
    List<String> ends = List.of("\n", "\r\n", "\r");
    List<String> cells = List.of("x", "\"a\r\nb\"", "\"a\nb\"", "\" x \"", "\"\"", "", "\"\"\"\"");
    for (int round = 0; round < 25; round++) {
      String usual = ends.get(random.nextInt(3));
      StringBuilder saved = new StringBuilder("n,s" + usual + "0,x" + usual);
      StringBuilder expected = new StringBuilder("0,x\n");
      for (int row = 10; row < 16; row++) {
        String line = row + "," + cells.get(random.nextInt(cells.size()));
        saved.append(line).append(random.nextInt(4) > 0 ? usual : ends.get(random.nextInt(3)));
        expected.append(line).append('\n');
      }
      assertThat(read(save("mixed.csv", saved.toString())).rows())
          .as(Preview.visible(saved.toString()))
          .isEqualTo(expected.toString());
    }
  }

  @Test
  void refusesRaggedRowsByLine() throws IOException {
    refusal(save("long.csv", "a,b\n1,2\n3,4\n5,6,,7\n"), DEFAULTS).hasMessageContaining("Line 4");
    refusal(save("short.csv", "a,b\n1,2\n3\n5,6\n"), DEFAULTS).hasMessageContaining("Line 3");
    refusal(save("quote.csv", "a,b\n1,\"x\n3,4\n"), DEFAULTS).hasMessageContaining("quote");
  }

  @Test
  void refusesRowsOfUnitsAndTotalsUntilToldWhatTheyAre() throws IOException {
    refusal(save("units.csv", "who,mass\n,kg\na,1\nb,2\n"), DEFAULTS).hasMessageContaining("units");
    Path totals = save("totals.csv", "who,mass\na,1\nb,2\nTotal,3\n");
    refusal(totals, DEFAULTS).hasMessageContaining("--limit 2");
    assertThat(read(totals, DEFAULTS.withLimit(2)).rows()).isEqualTo("a,1\nb,2\n");
    assertThat(read(totals, DEFAULTS.withSchema("who string")).rows()).endsWith("Total,3\n");
  }

  @Test
  void takesNoDataForAHeader() throws IOException {
    Path bare = save("bare.csv", "1,2\n3,4\n");
    refusal(bare, DEFAULTS).hasMessageContaining("--no-header");
    assertThat(read(bare, DEFAULTS.withHeader(false).withSchema("x int")))
        .isEqualTo(new Table("x:int _c1:bigint", "1,2\n3,4\n"));
    assertThat(read(bare, DEFAULTS.withSkipRows(0)).rows()).isEqualTo("3,4\n");
    Path names = save("names.csv", "name\nSmith, Jo\nDoe, Al\n");
    refusal(names, DEFAULTS).hasMessageContaining("--skip-rows");
    assertThat(read(names, DEFAULTS.withDelimiter(";")).types()).isEqualTo("name:string");
  }

  @Test
  void keepsNamesAsTheyAre() throws IOException {
    assertThat(read(save("names.csv", ",a,A,a,\"x'); \"\"y\"\n0,1,2,3,4\n")).types())
        .isEqualTo("_c0:bigint a:bigint A:bigint a:bigint `x'); \"y`:bigint");
  }

  @Test
  void anEmptyLineInTheOnlyColumnIsNull() throws IOException {
    assertThat(read(save("one.csv", "s\na\n\n\"\"\nb\n")).rows()).isEqualTo("a\n\n\"\"\nb\n");
    assertThat(read(save("end.csv", "s\na\n\nb\n\n\n")).rows()).isEqualTo("a\n\nb\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"windows-1252", "utf-16"})
  void asksForAnEncodingAndUsesIt(String encoding) throws IOException {
    Path file = Files.writeString(folder.resolve("a.csv"), "s\n5 € ë\n", Charset.forName(encoding));
    refusal(file, DEFAULTS).hasMessageContaining("--encoding");
    assertThat(read(file, DEFAULTS.withEncoding(encoding)).rows()).isEqualTo("5 € ë\n");
  }

  @Test
  void readsAWideTable() throws IOException {
    String header =
        IntStream.range(0, 1000).mapToObj(i -> "c" + i).collect(Collectors.joining(","));
    Path file = save("wide.csv", header + "\n" + "1.5,".repeat(999) + "1.5\n" + "NA,".repeat(999));
    assertThat(read(file).rows())
        .isEqualTo("1.5,".repeat(999) + "1.5\n\"\"" + ",".repeat(999) + "\n");
  }
}
