package dev.udfbridge.e2e;

import static dev.udfbridge.e2e.Rows.column;
import static dev.udfbridge.e2e.Rows.numbers;
import static dev.udfbridge.e2e.Rows.row;
import static dev.udfbridge.e2e.Rows.values;
import static org.assertj.core.api.Assertions.assertThat;

import dev.udfbridge.Bridge;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Serializer;
import dev.udfbridge.Udf;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One function does not change what another sees. */
class IsolationTest {
  @TempDir Path folder;
  @AutoClose private final Rig rig = new Rig(Bridge.builder().workers(1));

  private Object resultOf(Udf udf) {
    return column(rig.range(1).withColumn("y", udf.serializer(Serializer.PICKLE)), "y").get(0);
  }

  private PythonModule project(String name) throws IOException {
    Path project = Files.createDirectory(folder.resolve(name));
    Files.writeString(project.resolve("helpers.py"), "NAME = '" + name + "'");
    String source = "import helpers\ndef name() -> str: return helpers.NAME";
    return PythonModule.file(Files.writeString(project.resolve("udfs.py"), source));
  }

  @Test
  void modulesOfOneNameStayApart() throws IOException {
    Pipeline both =
        rig.range(1)
            .withColumn("a", project("first").udf("name"))
            .withColumn("b", project("second").udf("name"));
    assertThat(values(both)).containsExactly(row(0L, "first", "second"));
  }

  @Test
  void anEditedFileGetsNewWorkers() throws IOException {
    Path file = folder.resolve("udfs.py");
    for (long version : numbers(1, 3)) {
      Files.writeString(file, "def version() -> int: return " + version);
      assertThat(resultOf(PythonModule.file(file).udf("version"))).isEqualTo(version);
    }
  }

  @Test
  void aChangedFolderOrEnvironmentEndsWithItsJob() {
    PythonModule code =
        PythonModule.source(
            """
            import os

            def looks() -> str:
                return f"{os.getpid()} {os.getcwd()} {os.getenv('ADDED')} {os.getenv('TZ')}"

            def meddles() -> str:
                os.chdir("/")
                os.environ["ADDED"] = "yes"
                del os.environ["TZ"]
                return looks()
            """);
    Object before = resultOf(code.udf("looks"));
    assertThat(resultOf(code.udf("meddles"))).asString().endsWith(" / yes None");
    assertThat(resultOf(code.udf("looks"))).isEqualTo(before);
  }

  @ParameterizedTest
  @EnumSource
  void anArgumentChangedInPlaceIsTheFunctionsOwn(Serializer serializer) {
    Udf grows =
        PythonModule.source("def grows(items) -> int:\n  items.append(0)\n  return len(items)")
            .udf("grows")
            .serializer(serializer);
    Pipeline pipeline =
        rig.bridge
            .fromRows("items array<int>", Collections.nCopies(2, row(List.of(1))))
            .withColumn("a", grows)
            .withColumn("b", grows);
    assertThat(values(pipeline)).isEqualTo(Collections.nCopies(2, row(List.of(1), 2L, 2L)));
  }
}
