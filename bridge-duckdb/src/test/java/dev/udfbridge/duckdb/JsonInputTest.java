package dev.udfbridge.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.udfbridge.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonInputTest extends FileFixture {
  private Table json(String text) throws IOException {
    return read(save("a.jsonl", text.replace('\'', '"')));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'a':1,'A':'x'}\n{'A':'NA','a':'NA'}",
        "\ufeff{'a':1,'A':'x'}\r\n\r\n  \n{'A':'NA'}\n",
        "{'a':1,'A':'x'}\r{'A':'NA'}\r",
        "{'a':1,'A':'x'} {'A':'NA'}",
        "[\n {'a':1,\n  'A':'x'},\n {'A':'NA','a':null}\n]"
      })
  void readsOneTableHoweverItWasSaved(String text) throws IOException {
    assertThat(json(text)).isEqualTo(new Table("a:bigint A:string", "1,x\n,NA\n"));
  }

  @Test
  void stringsStayStringsAndNumbersKeepTheirDigits() throws IOException {
    assertThat(json("{'d':'01-02-2024','n':0.12345678901234567891,'i':12345678901234567890123}"))
        .isEqualTo(
            new Table(
                "d:string n:decimal(38,20) i:decimal(38,0)",
                "01-02-2024,0.12345678901234567891,12345678901234567890123\n"));
    assertThat(json("{'x':NaN}\n{'x':-Infinity}\n{'x':1e-7}").rows())
        .isEqualTo("NaN\n-Infinity\n1.0E-7\n");
  }

  @Test
  void aNumberThatIsReadAsTextKeepsItsSpelling() throws IOException {
    assertThat(json("{'v':1.10,'l':[2.50]}\n{'v':[1e3],'l':['x']}").rows())
        .isEqualTo("1.10,\"[\"\"2.50\"\"]\"\n[1e3],\"[\"\"x\"\"]\"\n");
    assertThat(read(save("v.jsonl", "{\"v\":1.10}"), DEFAULTS.withSchema("v string")).rows())
        .isEqualTo("1.10\n");
  }

  @Test
  void aLateRecordChangesTypesAndAddsKeys() throws IOException {
    Table table = json("{'a':1,'b':[1]}\n".repeat(25_000) + "{'a':'x','b':[0.5],'c/~':true}\n");
    assertThat(table.types()).isEqualTo("a:string b:array<double> `c/~`:boolean");
    assertThat(table.rows()).endsWith("1,[1.0],\nx,[0.5],true\n");
  }

  @Test
  void objectsWithManyKeysAreMaps() throws IOException {
    String text =
        IntStream.range(0, 300)
            .mapToObj("{'m':{'k%d':1}}\n"::formatted)
            .collect(Collectors.joining());
    assertThat(json(text).types()).isEqualTo("m:map<string,bigint>");
  }

  @Test
  void namesTheLineThatIsWrong() throws IOException {
    refusal(save("a.json", "{\"a\":1}\n{\"a\":1,\"a\":2}"), DEFAULTS)
        .hasMessageContaining("line 2");
    refusal(save("b.json", "{\"a\":1}\n{\"a\":2}\n3"), DEFAULTS).hasMessageContaining("line 3");
    refusal(save("c.json", "{\"a\":" + "[".repeat(5000)), DEFAULTS).hasMessageContaining("nesting");
    refusal(save("d.json", ""), DEFAULTS).hasMessageContaining("--schema");
  }

  /** Keys that differ only in letter case rule out DuckDB's typed reader. */
  @Test
  void bothWaysOfReadingAgree() throws IOException {
    List<String> scalars =
        List.of(
            "null",
            "true",
            "7",
            "-0",
            "-0.0",
            "0.1",
            "1e300",
            "NaN",
            "-Infinity",
            "9007199254740993",
            "0.12345678901234567891",
            "123456789012345678901",
            "'NA'",
            "''",
            "'\\u00e9\\n'",
            "'1'");
    List<String> forms =
        List.of("%s", "[%s,null]", "{'x':%s,'y z':[]}", "[{'x':%s,'X':1}]", "[[%s]]");
    Random random = new Random(2);
    List<String> records = new ArrayList<>(List.of("", "", ""));
    for (int column = 0; column < 120; column++) {
      String form = forms.get(column % forms.size());
      for (int row = 0, at = random.nextInt(scalars.size()); row < records.size(); row++) {
        at = (at + random.nextInt(3)) % scalars.size();
        String shape = random.nextInt(12) == 0 ? "%s" : form;
        records.set(
            row, records.get(row) + ",'c" + column + "':" + shape.formatted(scalars.get(at)));
      }
    }
    String text =
        records.stream().map("{'a':1,'@':2%s}\n"::formatted).collect(Collectors.joining());
    assertThat(json(text.replace('@', 'b')).rows()).isEqualTo(json(text.replace('@', 'A')).rows());
  }
}
