package dev.udfbridge.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.duckdb.ReadOptions.Quotes;
import dev.udfbridge.error.InputException;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Files as Spark and databases write them. */
class SparkFilesTest extends FileFixture {
  private static final ReadOptions PLAIN = ReadOptions.defaults();

  @Test
  void partitionFoldersBelowTheInputAreColumns() throws IOException {
    Path first = save("run=1/zip=007/year=2023/a.csv", "name,n\nx,1\n");
    save("run=1/zip=a%2Fb+c/year=__HIVE_DEFAULT_PARTITION__/a.csv", "name,n\ny,2\n");
    assertThat(read(first.getParent().getParent().getParent()))
        .isEqualTo(
            new Table("name:string n:bigint zip:string year:bigint", "x,1,007,2023\ny,2,a/b+c,\n"));
    assertThat(read(first).types()).isEqualTo("name:string n:bigint");
  }

  @Test
  void strayQuotesInATsvNeverMergeRowsUnasked() throws IOException {
    Path file = save("words.tsv", "a\tb\n\"open\t1\nmid\t2\nclose\"\t3\n");
    assertThatThrownBy(() -> read(file))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("--quotes none");
    assertThat(read(file, PLAIN.withQuotes(Quotes.NONE)).rows())
        .isEqualTo("\"\"\"open\",1\nmid,2\n\"close\"\"\",3\n");
    assertThat(read(file, PLAIN.withQuotes(Quotes.DOUBLE)).rows())
        .isEqualTo("\"open\t1\nmid\t2\nclose\",3\n");
  }

  @Test
  void readsBackslashEscapes() throws IOException {
    Path file = save("spark.csv", "a,b\n\"x\\\"y\",2\n\"c:\\\\d\\e\",3\n");
    assertThat(read(file, PLAIN.withQuotes(Quotes.BACKSLASH)).rows())
        .isEqualTo("\"x\"\"y\",2\nc:\\d\\e,3\n");
  }
}
