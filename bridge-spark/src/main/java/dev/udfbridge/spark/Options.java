package dev.udfbridge.spark;

import dev.udfbridge.Bridge;
import dev.udfbridge.BridgeBuilder;
import dev.udfbridge.PandasTypes;
import dev.udfbridge.PythonEnvironment;
import dev.udfbridge.error.SetupException;
import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * The engine's options, as a session's settings give them. Equal options share a pool.
 *
 * @param python null for the engine's own choice, made in each JVM
 * @param memoryCap for each worker
 * @param memoryBudget for all the workers of one executor
 */
record Options(
    @Nullable String python,
    ZoneId zone,
    int batchRows,
    long batchBytes,
    @Nullable Long memoryCap,
    @Nullable Long memoryBudget,
    @Nullable Duration timeout,
    PandasTypes pandasTypes)
    implements Serializable {

  private static final String ZONE = "spark.sql.session.timeZone";
  private static final String BATCH_ROWS = "spark.sql.execution.arrow.maxRecordsPerBatch";
  private static final String BATCH_BYTES = "spark.sql.execution.arrow.maxBytesPerBatch";
  private static final String PYTHON_MEMORY = "spark.executor.pyspark.memory";
  private static final String OURS = "spark.udfbridge.";
  private static final String MEMORY_CAP = OURS + "memoryCap";
  private static final String TIMEOUT = OURS + "timeout";
  private static final String PANDAS_TYPES = OURS + "pandasTypes";
  private static final long MAX_BATCH_BYTES = 512L << 20;

  /** It is off the heap, and each running task has one, so it is smaller than the engine's own. */
  private static final long SPILL_BUDGET = 64L << 20;

  /** Whole rows wait for each of these, and more of them would make a wide table spill. */
  private static final int IN_FLIGHT = 8;

  /** Spark's slots bound the workers. A limit of ours would only make one task wait for another. */
  private static final int NO_LIMIT = 1 << 16;

  /** What a worker may keep between tasks. The engine would derive it from the number above. */
  private static final long GROWTH = 128L << 20;

  static Options of(SparkSession spark) {
    SparkConf conf = spark.sparkContext().getConf().setAll(spark.conf().getAll());
    // Only the session knows the defaults of these.
    List.of(ZONE, BATCH_ROWS, BATCH_BYTES).forEach(key -> conf.set(key, spark.conf().get(key)));
    return of(conf);
  }

  static Options of(SparkConf conf) {
    refuseUnknown(conf);
    int rows = Integer.parseInt(conf.get(BATCH_ROWS).trim());
    return new Options(
        conf.get("spark.pyspark.python", System.getenv("PYSPARK_PYTHON")),
        Catalyst.zone(conf.get(ZONE)),
        rows > 0 ? rows : Integer.MAX_VALUE,
        Math.min(conf.getSizeAsBytes(BATCH_BYTES), MAX_BATCH_BYTES),
        ours(conf, MEMORY_CAP, "a size such as 512m", conf::getSizeAsBytes)
            .or(() -> shareOfACore(conf))
            .orElse(null),
        allowance(conf).orElse(null),
        ours(conf, TIMEOUT, "a time such as 90s", key -> Duration.ofMillis(conf.getTimeAsMs(key)))
            .orElse(null),
        ours(conf, PANDAS_TYPES, "spark or exact", key -> pandasTypes(conf.get(key)))
            .orElse(PandasTypes.SPARK));
  }

  /** These options with the driver's interpreter, where it has one of its own. */
  Options onDriver(SparkConf conf) {
    String own = conf.get("spark.pyspark.driver.python", python);
    return new Options(
        own, zone, batchRows, batchBytes, memoryCap, memoryBudget, timeout, pandasTypes);
  }

  /** The caller closes it. */
  Bridge newBridge() {
    BridgeBuilder builder =
        Bridge.builder()
            .workers(NO_LIMIT)
            .workersPerJob(1)
            .batchesInFlight(IN_FLIGHT)
            .maxWorkerGrowth(memoryCap == null ? GROWTH : Math.min(GROWTH, 1 + memoryCap / 8))
            .timeZone(zone)
            .maxRecordsPerBatch(batchRows)
            .maxBytesPerBatch(batchBytes)
            .pandasTypes(pandasTypes)
            .spillBudget(SPILL_BUDGET)
            .spillFolder(Catalyst.scratchFolder());
    Optional.ofNullable(python).map(PythonEnvironment::interpreter).ifPresent(builder::python);
    Optional.ofNullable(memoryCap).ifPresent(builder::memoryCap);
    Optional.ofNullable(memoryBudget).ifPresent(builder::memoryBudget);
    Optional.ofNullable(timeout).ifPresent(builder::timeout);
    return builder.build();
  }

  /** A misspelt cap or timeout would otherwise be no limit at all. */
  private static void refuseUnknown(SparkConf conf) {
    List<String> known = List.of(MEMORY_CAP, TIMEOUT, PANDAS_TYPES);
    for (var setting : conf.getAllWithPrefix(OURS)) {
      String key = OURS + setting._1();
      if (!known.contains(key)) {
        throw new SetupException(
            "There is no setting %s. Choose from %s.".formatted(key, String.join(", ", known)));
      }
    }
  }

  /** As in PySpark, the executor's allowance is split evenly among its cores. */
  private static Optional<Long> shareOfACore(SparkConf conf) {
    return allowance(conf).map(bytes -> bytes / conf.getInt("spark.executor.cores", 1));
  }

  private static Optional<Long> allowance(SparkConf conf) {
    return Optional.of(conf.getSizeAsMb(PYTHON_MEMORY, "0") << 20).filter(bytes -> bytes > 0);
  }

  private static PandasTypes pandasTypes(String name) {
    return PandasTypes.valueOf(name.toUpperCase(Locale.ROOT));
  }

  private static <T> Optional<T> ours(
      SparkConf conf, String key, String expected, Function<String, T> read) {
    try {
      return conf.contains(key) ? Optional.of(read.apply(key)) : Optional.empty();
    } catch (IllegalArgumentException e) {
      throw new SetupException("%s is \"%s\". Give %s.".formatted(key, conf.get(key), expected), e);
    }
  }
}
