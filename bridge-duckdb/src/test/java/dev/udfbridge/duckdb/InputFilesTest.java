package dev.udfbridge.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.error.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputFilesTest extends FileFixture {
  @Test
  void filesComeInNameOrderWithColumnsMatchedByName() throws IOException {
    save("in/b.csv", "X;day;extra\n2,5;01/02/2024;e\n");
    save("in/a.csv", "day,x\n13/02/2024,1\n");
    save("in/_SUCCESS", "");
    save("in/.hidden.csv", "other\n1\n");
    Table both = new Table("day:date x:double extra:string", "2024-02-13,1.0,\n2024-02-01,2.5,e\n");
    assertThat(read(folder.resolve("in"))).isEqualTo(both);
    assertThat(read(folder.resolve("in/?.csv"))).isEqualTo(both);
    assertThat(read(folder.resolve("in/**/*.csv"))).isEqualTo(both);
  }

  @Test
  void aNameWithGlobCharactersIsThatFile() throws IOException {
    save("it's a1x.csv", "s\nwrong\n");
    assertThat(read(save("it's a[1]*.csv", "s\nright\n")).rows()).isEqualTo("right\n");
    assertThat(read(save("a\\b [2].csv", "s\nright\n")).rows()).isEqualTo("right\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"n.csv", "n.jsonl", "n.parquet", "n.arrow"})
  void streamsInOrderAndInBatches(String name) throws IOException {
    String rows = IntStream.range(0, 9000).mapToObj(i -> i + "\n").collect(Collectors.joining());
    Path file = convert(save("in.csv", "n\n" + rows), DEFAULTS, name);
    assertThat(read(file, DEFAULTS.withBatchRows(999)).rows()).isEqualTo(rows);
    assertThat(read(file, DEFAULTS.withLimit(0))).isEqualTo(new Table("n:bigint", ""));
    List<Integer> sizes = new ArrayList<>();
    try (ArrowReader reader = open(file, DEFAULTS.withBatchRows(3000).withLimit(7000))) {
      while (reader.loadNextBatch()) {
        sizes.add(reader.getVectorSchemaRoot().getRowCount());
      }
    }
    assertThat(sizes).containsExactly(3000, 3000, 1000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.parquet", "a.arrow", "a.csv.gz", "a.jsonl.gz"})
  void refusesAFileThatIsCutShort(String name) throws IOException {
    Path file = convert(save("in.csv", "n\n" + "12345\n".repeat(1000)), DEFAULTS, name);
    byte[] bytes = Files.readAllBytes(file);
    refusal(Files.write(file, Arrays.copyOf(bytes, bytes.length - 20)), DEFAULTS)
        .hasMessageContaining(name);
  }

  @Test
  void saysWhatIsMissing() throws IOException {
    refusal(folder.resolve("no.csv"), DEFAULTS).hasMessageContaining("does not exist");
    refusal(folder.resolve("*.csv"), DEFAULTS).hasMessageContaining("Found no");
    refusal(save("a.xlsx", "x"), DEFAULTS).hasMessageContaining("format");
    refusal(save("a.arrow", "text"), DEFAULTS).hasMessageContaining("no Arrow");
  }

  @Test
  void theFirstFileThatCannotBeReadIsReportedThoughALaterOneFailsSooner() throws IOException {
    save("in/1.csv", "a,b\n" + "1,2\n".repeat(50_000) + "1,2,3\n");
    for (int i = 2; i <= 9; i++) {
      save("in/" + i + ".csv", "a,b\n1,2\n1,2,3\n");
    }
    assertThatThrownBy(() -> read(folder.resolve("in")))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll("1.csv", "50002");
  }
}
