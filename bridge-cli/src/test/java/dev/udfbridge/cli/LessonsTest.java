package dev.udfbridge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs each lesson's commands in this JVM. An experiment fails if its ways give different rows. */
class LessonsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"row-udf", "vectorise", "batch-size", "model", "groups", "built-in"})
  void runsOnSmallData(String lesson) throws IOException, InterruptedException {
    List<String[]> commands = commandsOf(lesson);
    assertThat(commands).hasSizeGreaterThan(1);
    assertThat(Path.of("../examples/lessons", lesson + ".md")).exists();
    for (String[] command : commands) {
      assertThat(Main.execute(command)).as(String.join(" ", command)).isZero();
    }
  }

  /** The script is given a command that only notes its arguments. */
  private List<String[]> commandsOf(String lesson) throws IOException, InterruptedException {
    Path notes = folder.resolve("notes");
    Path stub =
        Files.writeString(
            folder.resolve("stub"), "#!/bin/sh\nprintf '%s\\0' \"$@\" END >>\"$NOTES\"\n");
    assertThat(stub.toFile().setExecutable(true)).isTrue();
    ProcessBuilder script =
        new ProcessBuilder("../examples/lessons/run", lesson, "100", "--repeat", "1");
    script.environment().put("UDF_BRIDGE", stub.toString());
    script.environment().put("NOTES", notes.toString());
    assertThat(script.start().waitFor()).isZero();
    String data = folder.resolve("people.parquet").toString();
    return Arrays.stream(Files.readString(notes).split("END\0"))
        .map(
            command ->
                Arrays.stream(command.split("\0"))
                    .map(word -> word.endsWith("/people.parquet") ? data : word)
                    .toArray(String[]::new))
        .toList();
  }
}
