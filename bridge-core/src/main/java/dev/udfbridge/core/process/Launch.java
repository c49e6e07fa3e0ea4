package dev.udfbridge.core.process;

import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Everything that sets one worker apart from another. It is the pool's key: workers are shared only
 * between jobs whose launches are equal.
 *
 * @param python the interpreter: a path, or a name to find on the PATH
 * @param stock whether to run the unmodified {@code pyspark.worker} in place of ours
 * @param code names the version of the code that the worker will import
 * @param environment variables to add to the JVM's own
 * @param folder the working folder, or null for the JVM's
 */
public record Launch(
    String python,
    boolean stock,
    String code,
    Map<String, String> environment,
    @Nullable Path folder) {

  public Launch {
    environment = Map.copyOf(environment);
  }
}
