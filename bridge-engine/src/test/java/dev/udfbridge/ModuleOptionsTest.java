package dev.udfbridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.error.SetupException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ModuleOptionsTest {
  private static final Bridge BRIDGE = Bridge.builder().workers(1).build();

  @TempDir Path folder;

  interface Model {
    String weight();
  }

  @AfterAll
  static void close() {
    BRIDGE.close();
  }

  @Test
  void loadsAPackageWithItsVariablesAndFolder() throws IOException {
    Path models = Files.createDirectories(folder.resolve("shop/models"));
    Files.writeString(folder.resolve("shop/names.py"), "KEY = 'SHOP'");
    Files.writeString(folder.resolve("shop/models/note.txt"), " town");
    Files.writeString(
        models.resolve("main.py"),
        "import os\nfrom ..names import KEY\ndef weight(): return os.environ[KEY] + open('note.txt').read()");
    PythonModule module = PythonModule.named("shop.models.main").root(folder).workingFolder(models);
    assertThat(BRIDGE.bind(Model.class, module.env("SHOP", "york")).weight())
        .isEqualTo("york town");
    assertThat(BRIDGE.bind(Model.class, module.env("SHOP", "bath")).weight())
        .isEqualTo("bath town");
    PythonModule helper =
        module
            .env("SHOP", "ely")
            .udf("weight")
            .companion("from shop.models.main import weight as w\ndef weight(): return w()");
    assertThat(BRIDGE.bind(Model.class, helper).weight()).isEqualTo("ely town");
  }

  @Test
  void unpacksAResourceWithItsNeighbours() {
    assertThat(BRIDGE.bind(Model.class, PythonModule.resource("packed/model.py")).weight())
        .isEqualTo("0.75");
    assertThatThrownBy(() -> PythonModule.resource("absent.py")).isInstanceOf(SetupException.class);
  }

  @Test
  void travelsWithItsOptions() throws Exception {
    Files.writeString(
        Files.createDirectories(folder.resolve("a/shop")).resolve("m.py"),
        "import os\ndef weight(): return os.environ['W']");
    PythonModule module = PythonModule.named("shop.m").root(folder.resolve("a")).env("W", "9");
    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(
          List.of(
              Step.of(module.udf("weight").returns("string")).as("value"),
              PythonModule.resource("packed/model.py").python(PythonEnvironment.managed("six"))));
    }
    Path copy =
        Files.move(Step.of(module.udf("weight")).codeFolder().orElseThrow(), folder.resolve("b"));
    var arrived =
        (List<?>) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    Step moved = ((Step) arrived.get(0)).withCodeIn(copy);
    assertThat(BRIDGE.from(List.of(1), Integer.class).apply(moved).toList(String.class))
        .containsExactly("9");
  }

  @Test
  void runsAModuleOnItsOwnPython() {
    PythonModule module =
        PythonModule.source("def f(): pass").python(PythonEnvironment.interpreter("/no/python"));
    assertThatThrownBy(() -> BRIDGE.functionsIn(module)).hasMessageContaining("/no/python");
  }

  @Test
  void reloadsEditedCodeAndKeepsTheOldIfTheNewIsBroken() throws IOException {
    Path helper = Files.writeString(folder.resolve("helper.py"), "WORD = 'old'");
    Path file =
        Files.writeString(
            folder.resolve("m.py"), "from helper import WORD\ndef weight(): return WORD");
    PythonModule module = PythonModule.file(file);
    Model model = BRIDGE.bind(Model.class, module);
    assertThat(model.weight()).isEqualTo("old");

    Files.writeString(helper, "WORD = (");
    assertThatThrownBy(() -> BRIDGE.reload(module)).hasMessageContaining("SyntaxError");
    assertThat(model.weight()).isEqualTo("old");

    Files.writeString(helper, "WORD = 'newer'");
    BRIDGE.reload(module);
    assertThat(model.weight()).isEqualTo("newer");
    Pipeline job =
        BRIDGE
            .from(List.of(1), Integer.class)
            .withColumn("value", module.udf("weight").returns("string"));
    assertThat(job.toList(String.class)).containsExactly("newer");
  }
}
