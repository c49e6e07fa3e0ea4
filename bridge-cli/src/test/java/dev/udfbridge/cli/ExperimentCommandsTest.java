package dev.udfbridge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExperimentCommandsTest {
  @TempDir Path folder;

  @BeforeEach
  void writeFiles() throws IOException {
    Files.writeString(folder.resolve("in.csv"), "name,amount\nann,1\nann,1\n,2\nBOB,\n");
    Files.writeString(
        folder.resolve("f.py"),
        """
        def shout(name) -> str:
            return name and name.upper()

        def name(name) -> str:
            return name and name.upper()

        def echo(name) -> str:
            return name

        def shouts(name: "pd.Series") -> "pd.Series":
            return name.str.upper()

        def total(amount: "pd.Series") -> float:
            return amount.sum()
        """);
  }

  private String path(String name) {
    return folder.resolve(name).toString();
  }

  private int execute(String command, String function, String... more) {
    Stream<String> first =
        Stream.of(
            command, path("in.csv"), "--udf", path("f.py:" + function), "--json", path("out.json"));
    return Main.execute(Stream.concat(first, Stream.of(more)).toArray(String[]::new));
  }

  private JsonNode json() throws IOException {
    return new ObjectMapper().readTree(folder.resolve("out.json").toFile());
  }

  @Test
  void sweepWritesEveryFormAndExitsWithZeroThoughARunCannotLive() throws IOException {
    int status =
        execute(
            "sweep",
            "shout",
            "--serializer=pickle",
            "--workers=1",
            "--batch-sizes=2",
            "--memory-caps=1m,1g",
            "--csv",
            path("out.csv"),
            "--html",
            path("out.html"));
    int starved =
        Main.execute(
            "run",
            path("in.csv"),
            "--udf",
            path("f.py:shout"),
            "--serializer=pickle",
            "--memory-cap=1m",
            "--output=none");

    assertThat(status).isZero();
    assertThat(starved).isNotZero();
    assertThat(json().get("runs").findValuesAsText("status")).containsExactly("" + starved, "0");
    assertThat(json().at("/runs/1/memory_cap_bytes").asLong()).isEqualTo(1L << 30);
    assertThat(json().at("/runs/1/max_records_per_batch").asInt()).isEqualTo(2);
    assertThat(Files.readAllLines(folder.resolve("out.csv"))).hasSize(3);
    assertThat(folder.resolve("out.html"))
        .content()
        .contains("echarts")
        .doesNotContain("<script src");
  }

  @Test
  void aReportNeverReplacesTheInputAndBadPathsFailFirst() {
    assertThat(execute("sweep", "shout", "--csv", path("in.csv"))).isEqualTo(2);
    assertThat(execute("tax", "shout", "--html", path("nowhere/out.html"))).isEqualTo(2);
    assertThat(folder.resolve("in.csv")).content().startsWith("name,amount");
    assertThat(folder.resolve("out.json")).doesNotExist();
  }

  @Test
  void groupsHoldsItsEstimatesAgainstACapThatNoWorkerWouldSurvive() throws IOException {
    assertThat(execute("groups", "total", "--group-by=name", "--top=1", "--memory-cap=1m"))
        .isZero();
    assertThat(json().get("largest").findValuesAsText("key")).containsExactly("name='ann'");
    assertThat(json().get("groups_over_cap").asInt()).isEqualTo(3);
  }

  @Test
  void compareIgnoresWhatTheResultsAreCalled() {
    assertThat(execute("compare", "shout", "--against", path("f.py:name"), "--serializer=pickle"))
        .isZero();
  }

  @Test
  void compareTakesSqlAnotherModeASerializerOrAWorker() {
    String vectorised = "--against=" + path("f.py:shouts");
    assertThat(execute("compare", "shout", vectorised, "--serializer=pickle")).isZero();
    assertThat(execute("compare", "shout", "--against-sql=upper(name)", "--as=name")).isZero();
    assertThat(
            execute("compare", "shout", "--against-serializer=pickle", "--against-worker=pyspark"))
        .isZero();
    assertThat(execute("compare", "shout")).isEqualTo(2);
    assertThat(execute("compare", "shout", "--against-sql=no_such(name)")).isEqualTo(2);
  }

  @Test
  void compareTakesSqlForAggregatesAndWindows() {
    String sum = "coalesce(sum(amount)%s, 0)";
    String window = sum.formatted(" OVER (PARTITION BY name)");
    assertThat(execute("compare", "total", "--group-by=name", "--against-sql", sum.formatted("")))
        .isZero();
    assertThat(
            execute(
                "compare", "total", "--group-by=name", "--mode=window", "--against-sql", window))
        .isZero();
  }

  @Test
  void compareExitsWithOneAndCountsDuplicates() throws IOException {
    assertThat(execute("compare", "shout", "--against", path("f.py:echo"))).isEqualTo(1);
    assertThat(json().at("/left/examples").toString())
        .isEqualTo("[{\"times\":2,\"values\":[\"'ann'\",\"1\",\"'ANN'\"]}]");
    assertThat(json().at("/right/rows_only_here").asInt()).isEqualTo(2);
  }

  @Test
  void taxExitsWithOneIfAWayGivesOtherRows() throws IOException {
    assertThat(execute("tax", "shout", "--sql=lower(name)", "--repeat=1")).isEqualTo(1);
    assertThat(json().get("ways").findValuesAsText("result")).containsOnlyOnce("differs");
  }
}
