package dev.udfbridge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.udfbridge.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RunCommandTest extends CommandFixture {
  private static final String TWICE = " --udf @udfs.py:twice --serializer pickle ";

  private List<String> output() throws IOException {
    return Files.readAllLines(folder.resolve("out.csv"));
  }

  private JsonNode stats() throws IOException {
    return new ObjectMapper().readTree(folder.resolve("stats.json").toFile());
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "tsv", "jsonl", "parquet", "arrow"})
  void eachFormatIsWrittenAndRead(String format) throws IOException {
    succeed("run @sales.csv" + TWICE + "--output @between." + format);
    succeed("run @between." + format + TWICE + "--args twice --as amount --output @out.csv");
    assertThat(output())
        .containsExactly("shop,day,amount,twice", "york,2,40,20", "bath,1,20,10", "york,1,120,60");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          label --args shop,suffix=day                     | shop,day,amount,label york,2,10,york2 bath,1,5,bath1 york,1,30,york1
          untyped --returns=double --as=amount --limit=1   | shop,day,amount york,2,2.5
          twice --worker pyspark --tcp --limit 1           | shop,day,amount,twice york,2,10,20
          vector --returns long --as day                   | shop,day,amount york,11,10 bath,6,5 york,31,30
          stream --returns int --as day                    | shop,day,amount york,10,10 bath,5,5 york,30,30
          first --args shop --returns shop~string          | shop york
          first --args day --returns day~long --group-by shop | day 1 2
          total --group-by shop                            | shop,total bath,5 york,40
          total --group-by shop --order-by day --rows -1:0 | shop,day,amount,total york,2,10,40 bath,1,5,5 york,1,30,30
          total --mode window --as day                     | shop,day,amount york,45,10 bath,45,5 york,45,30
          sizes --group-by shop --with @sales.csv --returns left~int,right~int | left,right 1,1 2,2
          Days --returns n~int                             | shop,day,amount,n york,2,10,0 york,2,10,1 bath,1,5,0 york,1,30,0
          """)
  void optionsChooseTheModeAndItsColumns(String function, String lines) throws IOException {
    succeed("run @sales.csv --output @out.csv --udf @udfs.py:" + function);
    assertThat(output()).containsExactlyInAnyOrder(lines.split(" "));
  }

  @Test
  void statsCountTheLastOfSeveralRepeats() throws IOException {
    succeed(
        "run @sales.csv"
            + TWICE
            + "--repeat 3 --max-records-per-batch 2 --stats @stats.json --output @out.csv");
    JsonNode stats = stats();
    assertThat(Stream.of("status", "rows_in", "rows_out", "batches", "memory_kills"))
        .map(name -> stats.required(name).intValue())
        .containsExactly(0, 3, 3, 2, 0);
    assertThat(stats.get("seconds")).hasSize(3).allMatch(seconds -> seconds.doubleValue() > 0);
    assertThat(stats.get("peak_worker_bytes").longValue()).isPositive();
    assertThat(stats.at("/bill/function").doubleValue()).isPositive();
    assertThat(output()).hasSize(4);
  }

  @Test
  void outputNoneComputesEverythingAndKeepsNothing() throws IOException {
    succeed("run @sales.csv" + TWICE + "--output none --stats @stats.json");
    assertThat(stats().get("rows_out").intValue()).isEqualTo(3);
    assertThat(Path.of("none")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          @sales.csv --udf @udfs.py:raises                          | 1   | at row 2: it raised ZeroDivisionError
          @sales.csv --udf @udfs.py:untyped --returns int           | 1   | 2.5
          @absent.csv --udf @udfs.py:twice                          | 2   | absent.csv
          @broken.parquet --udf @udfs.py:twice                      | 2   | broken.parquet
          @udfs.py --udf @udfs.py:twice                             | 2   | parquet
          @sales.csv --udf @absent.py:twice                         | 2   | no such file
          @sales.csv --udf @udfs.py                                 | 2   | FILE.py:NAME
          @sales.csv --udf @udfs.py:thrice                          | 2   | thrice
          @sales.csv --udf @udfs.py:twice --args price              | 2   | price
          @sales.csv --udf @udfs.py:twice --returns array<int       | 2   | expected '>'
          @sales.csv --udf @udfs.py:untyped                         | 2   | --returns
          @sales.csv --udf @udfs.py:twice --python @absent          | 2   | --python
          @sales.csv --udf @udfs.py:twice --python false            | 2   | could not start a worker
          @sales.csv --udf @udfs.py:twice --workers 0               | 2   | above zero
          @sales.csv --udf @udfs.py:twice --repeat 0                | 2   | --repeat
          @sales.csv --udf @udfs.py:twice --group-by shop           | 2   | no use for groups
          @sales.csv --udf @udfs.py:total --rows 1:-1               | 2   | earlier row first
          @sales.csv --udf @udfs.py:sizes --group-by shop           | 2   | --with
          @sales.csv --udf @udfs.py:crashes                         | 3   | exit code 9
          @sales.csv --udf @udfs.py:hangs --timeout 3               | 124 | in hangs
          """)
  void aFailureHasItsStatusAndLeavesTheOlderOutput(String options, int status, String message)
      throws IOException {
    Files.writeString(folder.resolve("broken.parquet"), SALES);
    Path results = Files.createDirectory(folder.resolve("results"));
    Path older = Files.writeString(results.resolve("out.csv"), "older");
    Outcome outcome =
        execute(
            "run "
                + options
                + " --max-records-per-batch 1 --stats @stats.json --output @results/out.csv");
    assertThat(outcome.err()).contains(message).doesNotContain("\tat ");
    assertThat(outcome.status()).isEqualTo(status);
    assertThat(older).hasContent("older");
    assertThat(namesIn(results)).containsExactly("out.csv");
    assertThat(stats().get("status").intValue()).isEqualTo(status);
    assertThat(stats().get("error").textValue()).contains(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          walk                                                        | walk
          run @sales.csv                                              | --udf
          run @sales.csv --udf @udfs.py:twice --mode sideways         | grouped-map
          run @sales.csv --udf @udfs.py:twice --time-zone Mars/Base   | Mars/Base
          run @sales.csv --udf @udfs.py:twice --timeout soon          | soon
          run @sales.csv --udf @udfs.py:twice --spill-budget 3x       | 3x
          run @sales.csv --udf @udfs.py:twice --output @out.xlsx      | parquet
          run @sales.csv --udf @udfs.py:twice --output @no/out.csv    | folder
          run @sales.csv --udf @udfs.py:twice --stats @no/stats.json  | folder
          run @sales.csv --udf @udfs.py:twice --workers 1 --workers=2 | --workers is given twice
          run @sales.csv --udf @udfs.py:twice --udf @udfs.py:label    | --udf is given twice
          run @sales.csv --udf @udfs.py:twice --repeat 1 --repeat 2   | --repeat is given twice
          explain @sales.csv --udf @udfs.py:twice --fail-on BatchEval | BatchEvalPython
          """)
  void misuseIsExplained(String line, String message) {
    Outcome outcome = execute(line);
    assertThat(outcome.err()).contains(message).doesNotContain("\tat ");
    assertThat(outcome.status()).isEqualTo(2);
  }

  @Test
  void helpAndVersionArePrinted() {
    assertThat(succeed("--help").out()).contains("run", "explain", "Exit status");
    assertThat(succeed("run --help").out()).contains("--udf", "--output", "Examples:");
    assertThat(succeed("--version").out()).matches("udf-bridge \\d+\\.\\d+\\.\\d+\\s*");
  }

  @Test
  void explainRunsNothingAndCanFailOnANode() {
    String explain = "explain @sales.csv --udf @udfs.py:crashes --fail-on BatchEvalPython";
    assertThat(succeed(explain).out()).contains("ArrowEvalPython", "crashes(amount)", "Scan");
    assertThat(succeed(explain + " --output none --repeat 2").out()).contains("ArrowEvalPython");
    Outcome pickled = execute(explain + " --serializer pickle");
    assertThat(pickled.status()).isEqualTo(1);
    assertThat(pickled.out()).contains("BatchEvalPython");
  }
}
