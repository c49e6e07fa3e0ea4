package dev.udfbridge.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.udfbridge.Table;
import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.types.DataType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RoundTripTest extends FileFixture {
  private static final ReadOptions ALL_TYPES =
      DEFAULTS.withSchema(
          """
          b boolean, t tinyint, l bigint, f float, d double, m decimal(38,10), s string, y binary,
          day date, clock time, at timestamp, wall timestamp_ntz, span interval day to second,
          v void, a array<array<int>>, map map<int,timestamp>,
          st struct<x:decimal(25,5),span:interval day to second,y:array<binary>>""");

  private static final String JSON =
      """
      {"b":true,"t":-128,"l":-9223372036854775808,"f":0.1,"d":4.9E-324,\
      "m":1234567890123456789012345678.0123456789,"s":" a,\\"b\\"\\r\\n😀 ","y":"AP8=",\
      "day":"0001-01-01","clock":"23:59:59.999999999","at":"9999-12-31T23:59:59.999999Z",\
      "wall":"1969-12-31T23:59:59.000001","span":"PT-2562047H-47M-16.854775S","v":null,\
      "a":[[1,null],null,[]],"map":{"1":"2024-01-02T03:04:05Z","2":null},\
      "st":{"x":12345678901234567890.12345,"span":"PT-0.000001S","y":["AA=="]}}
      {"b":null,"t":null,"l":null,"f":"NaN","d":-0.0,"m":null,"s":"","y":null,"day":null,\
      "clock":null,"at":null,"wall":null,"span":"PT0S","v":null,"a":[],"map":{},\
      "st":{"x":null,"span":null,"y":null}}
      {"b":false,"t":null,"l":null,"f":null,"d":"-Infinity","m":null,"s":null,"y":"","day":null,\
      "clock":null,"at":null,"wall":null,"span":null,"v":null,"a":null,"map":null,"st":null}
      """;

  @ParameterizedTest
  @ValueSource(strings = {"a.csv", "a.TSV.GZ", "a.jsonl.gz", "a.parquet", "a.arrow"})
  void everyTypeComesBackExactly(String name) throws IOException {
    Path file = convert(save("in.jsonl", JSON), ALL_TYPES.withBatchRows(2), name);
    assertThat(Files.readString(convert(file, ALL_TYPES, "out.jsonl"))).isEqualTo(JSON);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.csv", "a.jsonl"})
  void randomDoublesComeBackExactly(String name) throws IOException {
    StringBuilder text = new StringBuilder("d\n");
    new Random(3).longs(2000).forEach(bits -> text.append(Double.longBitsToDouble(bits) + "\n"));
    Path source = save("in.csv", text.toString());
    ReadOptions doubles = DEFAULTS.withSchema("d double");
    assertThat(read(convert(source, doubles, name))).isEqualTo(read(source, doubles));
  }

  @ParameterizedTest
  @CsvSource({"a.csv, 1", "a.csv, 2", "a.tsv, 3", "a.csv.gz, 1"})
  void rowsOfNullsAndEmptyStringsComeBackExactly(String name, int width) throws IOException {
    Random random = new Random(width);
    List<String> cells = List.of("null", "null", "null", "\"\"", "\"\"", "\"\u3000\"", "\"x\"");
    ReadOptions texts = DEFAULTS.withBatchRows(2);
    for (int round = 0; round < 10; round++) {
      StringBuilder json = new StringBuilder();
      for (int row = 0; row <= round / 2; row++) {
        json.append(
            IntStream.range(0, width)
                .mapToObj(i -> "\"c%d\":%s".formatted(i, cells.get(random.nextInt(cells.size()))))
                .collect(Collectors.joining(",", "{", "}\n")));
      }
      Path file = convert(save("in.jsonl", json.toString()), texts, name);
      assertThat(Files.readString(convert(file, texts, "out.jsonl"))).isEqualTo(json.toString());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"n\":%s}\n", "{\"n\":%s,\"s\":null}\n"})
  void nullsAmongNumbersComeBackExactly(String record) throws IOException {
    String json = record.repeat(4).formatted("null", "1", "null", "null");
    Path file = convert(save("in.jsonl", json), DEFAULTS, "a.csv");
    assertThat(Files.readString(convert(file, DEFAULTS, "out.jsonl"))).isEqualTo(json);
  }

  @Test
  void parquetKeepsTypesThatSparkLacks() throws IOException, SQLException {
    Path file =
        parquet(
            "year=2024/a.parquet",
            "SELECT 18446744073709551615::UBIGINT AS u, '2024-01-02 03:04:05.123456789'::TIMESTAMP_NS AS ns");
    Path copy = convert(file, DEFAULTS, "copy.parquet");
    assertThat(read(copy).rows()).isEqualTo("18446744073709551615,2024-01-02T03:04:05.123456789\n");
  }

  @Test
  void parquetKeepsATimestampsZone() throws IOException {
    ReadOptions tokyo = DEFAULTS.withSchema("at timestamp").withTimeZone("Asia/Tokyo");
    Path file = convert(save("in.csv", "at\n2024-01-02 09:00\n"), tokyo, "a.parquet");
    try (ArrowReader rows = open(file, DEFAULTS)) {
      assertThat(rows.getVectorSchemaRoot().getSchema().getFields())
          .isEqualTo(ArrowFields.of(new DataType.Struct(tokyo.schema()), "Asia/Tokyo"));
    }
  }

  @Test
  void parquetFilesWidenNumbersOnlyWhereNothingIsLost() throws IOException, SQLException {
    parquet("all/1.parquet", "SELECT 1::INT AS n, NULL AS s");
    parquet("all/2.parquet", "SELECT 'x' AS s, 0.5::DOUBLE AS n");
    assertThat(read(folder.resolve("all")))
        .isEqualTo(new Table("n:double s:string", "1.0,\n0.5,x\n"));
    assertThat(DataFiles.countRows(folder + "/all", DEFAULTS)).hasValue(2);
    parquet("all/3.parquet", "SELECT 9007199254740993 AS n");
    refusal(folder.resolve("all"), DEFAULTS).hasMessageContainingAll("3.parquet", "column n");
    parquet("all/3.parquet", "SELECT 'x' AS n");
    refusal(folder.resolve("all"), DEFAULTS).hasMessageContaining("3.parquet");
  }

  private Path parquet(String name, String query) throws IOException, SQLException {
    Path file = save(name, "");
    try (Database database = Database.open()) {
      database.run("COPY (%s) TO %s".formatted(query, Sql.text(file.toString())));
    }
    return file;
  }
}
