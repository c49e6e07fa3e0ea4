package dev.udfbridge.cli;

import static dev.udfbridge.cli.Converters.given;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.udfbridge.Argument;
import dev.udfbridge.PythonEnvironment;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Udf;
import dev.udfbridge.error.SetupException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What the function's code is given, and where it runs. */
class ModuleOptions {
  @Option(
      names = "--constant",
      paramLabel = "NAME=VALUE",
      description = "A keyword argument for every call. VALUE is JSON where it can be, else text.")
  Map<String, String> constants = new LinkedHashMap<>();

  @Option(
      names = "--factory",
      description = "NAME makes the function: each worker calls it once, and uses what it returns.")
  boolean factory;

  @Option(
      names = "--factory-arg",
      paramLabel = "NAME=VALUE",
      description = "A keyword argument for the factory, as for --constant. It implies --factory.")
  Map<String, String> factoryArguments = new LinkedHashMap<>();

  @Option(names = "--env", paramLabel = "NAME=VALUE", description = "A variable for the workers.")
  Map<String, String> variables = new LinkedHashMap<>();

  @Option(
      names = "--root",
      paramLabel = "FOLDER",
      description = "The folder that holds the code's top-level package.")
  @Nullable Path root;

  @Option(names = "--working-folder", paramLabel = "FOLDER", description = "Where the workers run.")
  @Nullable Path folder;

  @Option(
      names = "--requirements",
      paramLabel = "FILE",
      description =
          "Run in an environment that is made once from a requirements file, or from the inline"
              + " metadata of a .py file.")
  @Nullable Path requirements;

  /** The function {@code name} in a file, or in a module that has a dotted name. */
  Udf function(String place, String name) {
    PythonModule module =
        isFile(place) ? PythonModule.file(Path.of(place)) : PythonModule.named(place);
    module = given(given(module, root, PythonModule::root), folder, PythonModule::workingFolder);
    module = given(module, requirements, (code, file) -> code.python(environment(file)));
    for (Map.Entry<String, String> variable : variables.entrySet()) {
      module = module.env(variable.getKey(), variable.getValue());
    }
    Map<String, @Nullable Object> arguments = new LinkedHashMap<>();
    factoryArguments.forEach((key, text) -> arguments.put(key, value(text)));
    Udf udf = factory || !arguments.isEmpty() ? module.factory(name, arguments) : module.udf(name);
    return udf.with(
        constants.entrySet().stream()
            .map(each -> Argument.constant(value(each.getValue())).named(each.getKey()))
            .toArray(Argument[]::new));
  }

  static boolean isFile(String place) {
    return place.endsWith(".py") || place.contains("/") || Files.isRegularFile(Path.of(place));
  }

  static PythonEnvironment environment(Path file) {
    if (!file.toString().endsWith(".py")) {
      return PythonEnvironment.requirements(file);
    }
    return PythonEnvironment.ofScript(file)
        .orElseThrow(
            () ->
                new SetupException(
                    file + " has no '# /// script' block. Add one, or name a requirements file."));
  }

  private static @Nullable Object value(String text) {
    try {
      return new ObjectMapper()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .readValue(text, Object.class);
    } catch (JsonProcessingException plainText) {
      return text;
    }
  }
}
