package dev.udfbridge.engine.env;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RequirementsTest {
  @TempDir Path folder;

  @Test
  void readsInlineMetadata() throws IOException {
    Path script =
        write(
            "a.py",
            """
            #!/usr/bin/env python
            # /// script
            # requires-python = ">=3.11"
            #
            # dependencies = [
            #   "rich[jupyter]",  # why
            #   'six; python_version < "4"',
            # ]
            # ///
            # A comment.
            """);
    Requirements found = Requirements.inScript(script).orElseThrow();
    assertThat(found.text()).isEqualTo("rich[jupyter]\nsix; python_version < \"4\"\n");
    assertThat(found.python()).isEqualTo(">=3.11");
    assertThat(Requirements.inScript(write("b.py", "# /// script\nx = 1\n"))).isEmpty();
    assertThatThrownBy(
            () -> Requirements.inScript(write("c.py", "# /// script\n# dependencies = 1\n# ///")))
        .isInstanceOf(SetupException.class);
  }

  @Test
  void namesAFileByAllThatItIncludes() throws IOException {
    Path file = write("requirements.txt", "-r base.txt\nsix\n");
    write("base.txt", "idna==3.7\n-r requirements.txt");
    String before = Requirements.inFile(file).key();
    assertThat(Requirements.inFile(file).key()).isEqualTo(before);
    write("base.txt", "idna==3.8\n-r requirements.txt");
    assertThat(Requirements.inFile(file).key()).isNotEqualTo(before);
  }

  @Test
  void twoJvmsBuildOneEnvironmentOnce() throws Exception {
    writeWheel();
    Path file = write("requirements.txt", "--no-index\n./tiny-1-py3-none-any.whl\n");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    List<Process> builders = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      builders.add(
          new ProcessBuilder(
                  java,
                  "-cp",
                  System.getProperty("java.class.path"),
                  Builder.class.getName(),
                  file.toString())
              .redirectErrorStream(true)
              .start());
    }
    StringBuilder output = new StringBuilder();
    for (Process builder : builders) {
      output.append(new String(builder.getInputStream().readAllBytes(), UTF_8));
      assertThat(builder.waitFor()).as(output.toString()).isZero();
    }
    assertThat(output).containsOnlyOnce("Making a Python environment");
    assertThat(ManagedEnvironment.builtIn(folder.resolve("cache"))).hasSize(1);
  }

  static final class Builder {
    public static void main(String[] args) {
      Path file = Path.of(args[0]);
      Path python =
          new ManagedEnvironment(Requirements.inFile(file), file.resolveSibling("cache"))
              .interpreter();
      Programs.run(List.of(python.toString(), "-c", "import tiny"), "");
    }
  }

  private void writeWheel() throws IOException {
    Map<String, String> files =
        Map.of(
            "tiny.py", "",
            "tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n",
            "tiny-1.dist-info/WHEEL",
                "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            "tiny-1.dist-info/RECORD", "tiny.py,,\n");
    try (var zip =
        new ZipOutputStream(Files.newOutputStream(folder.resolve("tiny-1-py3-none-any.whl")))) {
      for (Map.Entry<String, String> file : files.entrySet()) {
        zip.putNextEntry(new ZipEntry(file.getKey()));
        zip.write(file.getValue().getBytes(UTF_8));
      }
    }
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }
}
