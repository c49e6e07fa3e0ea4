package dev.udfbridge.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.udfbridge.Bridge;
import dev.udfbridge.Pipeline;
import dev.udfbridge.Serializer;
import dev.udfbridge.Udf;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;

/** The experiments' own scripts: Python that runs on a worker, and what goes into a page. */
final class Scripts {
  private Scripts() {}

  /** Calls a function of {@code source} once, in the surroundings of {@code beside}. */
  static <T> T call(
      Bridge bridge, Udf beside, String source, String name, String argument, Class<T> result) {
    Udf function = beside.companion(source).udf(name).serializer(Serializer.PICKLE);
    Pipeline one = bridge.from(List.of(argument), String.class);
    return one.withColumn("value", function, "value").toList(result).get(0);
  }

  /** A text that ships in the jar. */
  static String resource(String name) {
    try (InputStream in = Scripts.class.getResourceAsStream(name)) {
      return new String(Objects.requireNonNull(in, name).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
