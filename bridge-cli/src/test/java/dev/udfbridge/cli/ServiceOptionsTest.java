package dev.udfbridge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServiceOptionsTest {
  @TempDir Path folder;

  @BeforeEach
  void writeFiles() throws IOException {
    Files.writeString(folder.resolve("in.csv"), "x\n2\n0\n3\n");
    Files.writeString(
        Files.createDirectory(folder.resolve("shop")).resolve("udfs.py"),
        """
        import os
        def inverse(x, top=60) -> int:
            if not x: raise ValueError("no zero")
            return top // x
        def labeller(sizes):
            def label(x, unit) -> str:
                return f"{x * sizes[1]}{unit}{os.environ['MARK']}{os.path.basename(os.getcwd())}"
            return label
        """);
  }

  @Test
  void writesRejectedRowsAsTheyWere() throws IOException {
    assertThat(run("inverse", "--as=x", "--constant=top=6", "--rejects=" + at("bad.csv"))).isZero();
    assertThat(Files.readAllLines(at("out.csv"))).containsExactly("x", "3", "2");
    assertThat(Files.readAllLines(at("bad.csv")))
        .containsExactly("x,error", "0,ValueError: no zero");

    Files.writeString(at("in.csv"), "x\n1\n");
    assertThat(run("inverse", "--rejects=" + at("bad.csv"))).isZero();
    assertThat(Files.readAllLines(at("bad.csv"))).containsExactly("x,error");
    assertThat(run("inverse", "--rejects=" + at("in.csv"))).isEqualTo(2);
  }

  @Test
  void configuresAFunction() throws IOException {
    assertThat(
            run(
                "labeller",
                "--factory-arg=sizes=[1,10]",
                "--constant=unit=kg",
                "--env=MARK=@",
                "--working-folder=" + at("shop")))
        .isZero();
    assertThat(Files.readAllLines(at("out.csv"))).contains("2,20kg@shop");
  }

  @Test
  void doctorShowsWhatItFound() {
    PrintStream real = System.out;
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    System.setOut(new PrintStream(out, true, UTF_8));
    try {
      assertThat(Main.execute("doctor")).isZero();
    } finally {
      System.setOut(real);
    }
    assertThat(out.toString(UTF_8))
        .containsPattern("ok +pandas +[23]\\.")
        .contains("a worker answers");
    assertThat(Main.execute("doctor", "--python", at("absent").toString())).isEqualTo(2);
  }

  private int run(String function, String... more) {
    Stream<String> common =
        Stream.of(
            "run",
            at("in.csv").toString(),
            "--udf=shop.udfs:" + function,
            "--root=" + folder,
            "--output=" + at("out.csv"));
    return Main.execute(Stream.concat(common, Stream.of(more)).toArray(String[]::new));
  }

  private Path at(String name) {
    return folder.resolve(name);
  }
}
