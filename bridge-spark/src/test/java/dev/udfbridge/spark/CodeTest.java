package dev.udfbridge.spark;

import static dev.udfbridge.spark.Cluster.SPARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.PythonModule;
import dev.udfbridge.Udf;
import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CodeTest {
  @TempDir Path folder;

  @Test
  void codeAndFilesTravelAsTheyWereWhenApplied() throws IOException {
    Path main =
        write(
            "udfs.py",
            """
            from pathlib import Path
            from words.mark import MARK
            GREETING = (Path(__file__).parent / "data/greeting.txt").read_text()
            def greet(id) -> str: return f"{GREETING} {id}{MARK}"
            """);
    Path mark = write("words/mark.py", "MARK = '!'");
    Path greeting = write("data/greeting.txt", "hello");
    Udf greet = PythonModule.file(main).udf("greet");
    Dataset<Row> rows = SPARK.range(7, 8).toDF();
    SparkBridge python = SparkBridge.of(SPARK);
    assertThatThrownBy(() -> python.withColumn(rows, "g", greet))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("greeting.txt");

    Dataset<Row> before = python.withFiles("data/**").withColumn(rows, "g", greet);
    write("words/mark.py", "MARK = '?'");
    Dataset<Row> after = python.withFiles("data/**").withColumn(rows, "g", greet);
    for (Path file : List.of(main, mark, greeting)) {
      Files.delete(file);
    }
    // Other options close the pool with its copies, so the tasks must unpack their own.
    Pool.borrow(Options.of(Cluster.sessionWith(Map.of("spark.udfbridge.timeout", "9s")))).close();

    assertThat(before.first().getString(1)).isEqualTo("hello 7!");
    assertThat(after.first().getString(1)).isEqualTo("hello 7?");
  }

  @Test
  void packagesAndClassPathCodeTravelWithTheirOptions() throws IOException {
    write("shop/__init__.py", "PREFIX = 'shop'");
    write("shop/tags.py", "from . import PREFIX\ndef tag(id) -> str: return f'{PREFIX}{id}'");
    Udf named = PythonModule.named("shop.tags").root(folder).udf("tag");
    Udf packed = PythonModule.resource("packed/tagged.py").env("TAG", "jar").udf("tag");
    SparkBridge python = SparkBridge.of(SPARK);
    Dataset<Row> rows = python.withColumn(SPARK.range(7, 8).toDF(), "a", named);
    assertThat(python.withColumn(rows, "b", packed).first().mkString(" "))
        .isEqualTo("7 shop7 jar7");
  }

  @Test
  void onlyPythonAndNamedFilesAreChosen() throws IOException {
    for (String name :
        List.of(
            "a.py",
            "lib/b.py",
            "model.pkl",
            ".env",
            "big.csv",
            ".git/c.py",
            "env/pyvenv.cfg",
            "env/d.py")) {
      write(name, "");
    }
    Files.createSymbolicLink(folder.resolve("lib/loop"), folder);
    Files.createSymbolicLink(folder.resolve("gone.py"), folder.resolve("nowhere"));
    assertThat(CodeFiles.in(folder, List.of("*.pkl")))
        .map(Path::toString)
        .containsExactly("a.py", "lib/b.py", "model.pkl");
  }

  @Test
  void filesThatCannotTravelAreRefused() throws IOException {
    try (var file = new RandomAccessFile(folder.resolve("huge.bin").toFile(), "rw")) {
      file.setLength(257L << 20);
    }
    assertThatThrownBy(() -> CodeFiles.in(folder, List.of("*.bin")))
        .hasMessageContaining("256 MiB");
    assertThatThrownBy(() -> CodeFiles.in(folder, List.of("*.pkl")))
        .hasMessageContaining("No file");
    assertThatThrownBy(() -> CodeFiles.in(folder, List.of("[a"))).hasMessageContaining("no glob");
  }

  private Path write(String name, String text) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }
}
