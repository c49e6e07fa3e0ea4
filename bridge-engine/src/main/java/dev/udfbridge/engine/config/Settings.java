package dev.udfbridge.engine.config;

import dev.udfbridge.PandasTypes;
import dev.udfbridge.core.pool.WorkerPool;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.engine.env.Python;
import dev.udfbridge.engine.group.SpillSettings;
import dev.udfbridge.engine.run.Flow;
import dev.udfbridge.error.SetupException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * A bridge's options, checked and with their defaults filled in.
 *
 * @param stock whether the workers are the unmodified {@code pyspark.worker}
 * @param zone the session zone, as Python names it
 */
public record Settings(
    WorkerPool.Settings pool,
    int workersPerJob,
    Python python,
    boolean stock,
    String zone,
    PandasTypes pandasTypes,
    BatchLimit batch,
    Flow flow,
    @Nullable Path profile,
    @Nullable Duration timeout,
    Duration startTimeout,
    SpillSettings spill,
    boolean recovers) {

  public Settings {
    if (stock && profile != null) {
      throw new SetupException(
          "Only our own worker can profile. Leave out one of the two options.");
    }
    if (stock && recovers) {
      throw new SetupException(
          "Only our own worker says which batch it died on, as recovery needs. Leave out one of the two options.");
    }
  }

  /** A zone as Python names it. */
  public static String pythonName(ZoneId zone) {
    ZoneId plain = zone.normalized();
    return plain.equals(ZoneOffset.UTC) ? "UTC" : plain.getId();
  }
}
