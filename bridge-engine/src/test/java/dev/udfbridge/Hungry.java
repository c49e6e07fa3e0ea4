package dev.udfbridge;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.udfbridge.error.MemoryKillException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Runs the functions of {@code hungry.py}. */
final class Hungry {
  static final long MIB = 1 << 20;

  private Hungry() {}

  static PythonModule module() {
    try {
      var file = Objects.requireNonNull(Hungry.class.getResource("/memory/hungry.py"));
      return PythonModule.file(Path.of(file.toURI()));
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Calls a row function for each size, over pickle, whose workers start fastest. */
  static Pipeline job(Bridge bridge, String function, Integer... sizes) {
    Udf udf = module().udf(function).serializer(Serializer.PICKLE);
    return bridge
        .from(Arrays.asList(sizes), Integer.class)
        .withColumn("out", udf, "value")
        .select("out");
  }

  static List<Long> run(Bridge bridge, String function, Integer... sizes) {
    return job(bridge, function, sizes).toList(Long.class);
  }

  static MemoryKillException killOf(Pipeline job) {
    return Objects.requireNonNull(
        catchThrowableOfType(MemoryKillException.class, job::count), "The job was not killed");
  }
}
