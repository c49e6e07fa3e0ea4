package dev.udfbridge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A folder with a data file and a module, and a way to run the command on them in this JVM. */
abstract class CommandFixture {
  static final String SALES = "shop,day,amount\nyork,2,10\nbath,1,5\nyork,1,30\n";
  private static final String UDFS =
      """
      import os, pathlib, signal, subprocess, time
      from typing import Iterator

      def twice(amount) -> int:
          return 2 * amount

      def label(shop, *, suffix="!") -> str:
          print("printed by the function")
          return f"{shop}{suffix}"

      def untyped(amount):
          return amount / 4

      def vector(amount: "pd.Series") -> "pd.Series":
          return amount + 1

      def stream(amount: "Iterator[pa.Array]") -> "Iterator[pa.Array]":
          yield from amount

      def first(frames: "Iterator[pa.RecordBatch]") -> "Iterator[pa.RecordBatch]":
          yield next(frames).slice(0, 1)

      def total(amount: "pa.Array") -> int:
          return sum(amount.to_pylist())

      def sizes(left: "pa.Table", right: "pa.Table") -> "pa.Table":
          return left.from_pydict({"left": [len(left)], "right": [len(right)]})

      class Days:
          def eval(self, day):
              yield from ((n,) for n in range(day))

      def raises(amount) -> int:
          return 1 // (amount - 30)

      def crashes(amount) -> int:
          return os._exit(9) if amount == 30 else amount

      def hangs(amount) -> int:
          if amount == 30:
              signal.signal(signal.SIGINT, signal.SIG_IGN)
              signal.signal(signal.SIGTERM, signal.SIG_IGN)
              subprocess.Popen(["sleep", "600"])
              pathlib.Path(__file__).with_name("hanging").touch()
              time.sleep(600)
          return amount
      """;

  @TempDir Path folder;

  /** What a command printed through {@code System.out} and {@code System.err}. */
  record Outcome(int status, String out, String err) {}

  @BeforeEach
  void writeFiles() throws IOException {
    Files.writeString(folder.resolve("sales.csv"), SALES);
    Files.writeString(folder.resolve("udfs.py"), UDFS);
  }

  /** Splits at spaces. {@code ~} stands for a space in a word, and {@code @} for the folder. */
  List<String> words(String line) {
    return Stream.of(line.strip().split(" +"))
        .map(word -> word.replace('~', ' ').replace("@", folder + "/"))
        .toList();
  }

  Outcome execute(String line) {
    PrintStream realOut = System.out;
    PrintStream realErr = System.err;
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    System.setOut(new PrintStream(out, true, UTF_8));
    System.setErr(new PrintStream(err, true, UTF_8));
    try {
      int status = Main.execute(words(line).toArray(String[]::new));
      return new Outcome(status, out.toString(UTF_8), err.toString(UTF_8));
    } finally {
      System.setOut(realOut);
      System.setErr(realErr);
    }
  }

  Outcome succeed(String line) {
    Outcome outcome = execute(line);
    assertThat(outcome.status).as(outcome.err).isZero();
    return outcome;
  }

  static List<String> namesIn(Path folder) {
    return List.of(folder.toFile().list());
  }
}
