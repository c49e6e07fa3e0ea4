package dev.udfbridge.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.StorageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutputTest extends FileFixture {
  @ParameterizedTest
  @ValueSource(strings = {"a.csv", "a.jsonl", "a.parquet", "a.arrow"})
  void aFailingReaderLeavesTheOlderFile(String name) throws IOException {
    Path output = save(name, "older");
    RuntimeException failure = new IllegalStateException("the function raised");
    try (ArrowReader rows =
        endless(
            () -> {
              throw failure;
            })) {
      assertThatThrownBy(() -> DataFiles.write(rows, output, "UTC")).isSameAs(failure);
    }
    assertThat(output).hasContent("older");
    assertThat(fileNames()).containsExactly(name);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.csv", "a.jsonl", "a.parquet", "a.arrow"})
  void anInterruptLeavesNothing(String name) throws IOException {
    try (ArrowReader rows = endless(Thread.currentThread()::interrupt)) {
      assertThatThrownBy(() -> DataFiles.write(rows, folder.resolve(name), "UTC"))
          .isInstanceOf(CancelledException.class);
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(fileNames()).isEmpty();
  }

  @Test
  void aWriterGetsEachBatchAsItWasAndItsFailureStopsTheRows() throws IOException {
    Handover.Writer writer =
        (batches, memory) -> {
          for (int n = 1; n <= 500; n++) {
            assertThat(batches.loadNextBatch()).isTrue();
            assertThat(batches.getVectorSchemaRoot().getVector(0).getObject(0)).isEqualTo(n);
          }
          throw new IOException("the disk is full");
        };
    try (ArrowReader rows = endless(() -> {})) {
      assertThatThrownBy(() -> Handover.run(new Rows(rows), Fields.messageSchema(rows), writer))
          .isInstanceOf(IOException.class)
          .hasMessage("the disk is full");
    }
  }

  @Test
  void replacesItsOwnInputAndKeepsItPrivate() throws IOException {
    Path file = save("a.csv", "n;s\n1,5;\"\"\n2;\n");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    assertThat(convert(file, DEFAULTS, "a.csv")).hasContent("n,s\n1.5,\"\"\n2.0,\n");
    assertThat(Files.getPosixFilePermissions(file)).hasSize(2);
  }

  @Test
  void neverRenamesAColumn() throws IOException {
    Path file = save("in.csv", "a,A,a\n1,2,3\n");
    assertThat(read(convert(file, DEFAULTS, "a.arrow"))).isEqualTo(read(file));
    for (String name : List.of("a.parquet", "a.jsonl")) {
      assertThatThrownBy(() -> convert(file, DEFAULTS, name)).hasMessageContaining("two columns");
    }
  }

  @Test
  void parquetKeepsOddNames() throws IOException {
    Path file = save("in.csv", "\"a\"\"b\",result,x'[1].y\n1,2,3\n");
    assertThat(read(convert(file, DEFAULTS, "it's.parquet"))).isEqualTo(read(file));
  }

  @Test
  void checksThePathBeforeAnyWork() {
    assertThatThrownBy(() -> DataFiles.checkWritable(folder.resolve("a.xlsx")))
        .isInstanceOf(SetupException.class);
    assertThatThrownBy(() -> DataFiles.checkWritable(folder.resolve("no/a.csv")))
        .isInstanceOf(StorageException.class);
  }

  @Test
  void previewAlignsCutsAndCounts() throws IOException {
    String text = "n,s\n1,日本\n200,\u001b[2J and a great deal more\n,x\n4,y\n";
    try (ArrowReader rows = open(save("a.csv", text), DEFAULTS.withBatchRows(2))) {
      assertThat(DataFiles.preview(rows, 3, 20, "UTC"))
          .isEqualTo(
              """
                 n  s
              ----  --------------
                 1  日本
               200  \\x1b[2J and a…
              NULL  x
              4 rows, the first 3 shown
              """);
    }
  }

  /** Gives batches for ever, on the test's thread only, and runs the action before the third. */
  private ArrowReader endless(Runnable action) {
    Thread caller = Thread.currentThread();
    return new ArrowReader(allocator) {
      private int batches;

      @Override
      public boolean loadNextBatch() throws IOException {
        assertThat(Thread.currentThread()).isSameAs(caller);
        if (++batches == 3) {
          action.run();
        }
        ((IntVector) getVectorSchemaRoot().getVector(0)).setSafe(0, batches);
        getVectorSchemaRoot().setRowCount(1);
        return true;
      }

      @Override
      protected Schema readSchema() {
        return new Schema(List.of(Field.nullable("n", new ArrowType.Int(32, true))));
      }

      @Override
      public long bytesRead() {
        return 0;
      }

      @Override
      protected void closeReadSource() {}
    };
  }
}
