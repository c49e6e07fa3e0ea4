package dev.udfbridge.engine.config;

import dev.udfbridge.PandasTypes;
import dev.udfbridge.WorkerKind;
import dev.udfbridge.core.pool.WorkerPool;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.engine.env.Python;
import dev.udfbridge.engine.group.SpillSettings;
import dev.udfbridge.engine.run.Flow;
import dev.udfbridge.engine.run.Recovery;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A bridge's options, checked and with their defaults filled in.
 *
 * @param zone the session zone, as Python names it
 */
public record Settings(
    WorkerPool.Settings pool,
    int workersPerJob,
    Python python,
    WorkerKind worker,
    String zone,
    PandasTypes pandasTypes,
    BatchLimit batch,
    Flow flow,
    @Nullable Path profile,
    @Nullable Duration timeout,
    Duration startTimeout,
    SpillSettings spill,
    Recovery recovery) {

  public boolean stock() {
    return worker == WorkerKind.PYSPARK;
  }
}
