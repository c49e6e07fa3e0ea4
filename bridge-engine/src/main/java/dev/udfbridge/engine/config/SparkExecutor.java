package dev.udfbridge.engine.config;

import dev.udfbridge.Sizes;
import dev.udfbridge.core.memory.Budget;
import dev.udfbridge.core.memory.Bytes;
import dev.udfbridge.error.SetupException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The container of one Spark executor, as its Python workers meet it once the heap is full.
 *
 * @param workers how many tasks run at once
 * @param budget what the container has beyond the heap
 * @param addressSpace each worker's limit, or 0
 */
public record SparkExecutor(int workers, Budget budget, long addressSpace) {
  private static final String MEMORY = "spark.executor.memory";
  private static final String OVERHEAD = "spark.executor.memoryOverhead";
  private static final String FACTOR = "spark.executor.memoryOverheadFactor";
  private static final String LEAST_OVERHEAD = "spark.executor.minMemoryOverhead";
  private static final String PYSPARK = "spark.executor.pyspark.memory";
  private static final String CORES = "spark.executor.cores";
  private static final String TASK_CPUS = "spark.task.cpus";
  private static final List<String> KEYS =
      List.of(MEMORY, OVERHEAD, FACTOR, LEAST_OVERHEAD, PYSPARK, CORES, TASK_CPUS);

  public static SparkExecutor of(Map<String, String> settings) {
    Map<String, String> conf = new HashMap<>();
    settings.forEach((key, value) -> conf.put(fullName(key), value.strip()));
    long byFactor = (long) (factor(conf) * (size(conf, MEMORY, "1g") >> 20)) << 20;
    long overhead =
        conf.containsKey(OVERHEAD)
            ? size(conf, OVERHEAD, "0")
            : Math.max(byFactor, size(conf, LEAST_OVERHEAD, "384m"));
    long python = size(conf, PYSPARK, "0");
    int cores = count(conf, CORES);
    int workers = cores / count(conf, TASK_CPUS);
    if (workers == 0 || overhead + python == 0) {
      throw new SetupException(
          "These settings leave Python no %s. Raise %s."
              .formatted(workers == 0 ? "core" : "memory", workers == 0 ? CORES : OVERHEAD));
    }
    String origin =
        python == 0 ? OVERHEAD : OVERHEAD + " of " + Bytes.show(overhead) + " plus " + PYSPARK;
    return new SparkExecutor(workers, new Budget(overhead + python, origin, true), python / cores);
  }

  private static String fullName(String key) {
    return KEYS.stream()
        .filter(List.of(key, "spark." + key, "spark.executor." + key)::contains)
        .findFirst()
        .orElseThrow(
            () ->
                new SetupException(
                    "'%s' is no setting of an executor's container. Use %s."
                        .formatted(key, String.join(", ", KEYS))));
  }

  /** In these settings a bare number is mebibytes. */
  private static long size(Map<String, String> conf, String key, String otherwise) {
    String text = conf.getOrDefault(key, otherwise);
    try {
      return Sizes.parse(text.matches("[0-9]+") ? text + "m" : text);
    } catch (SetupException e) {
      throw new SetupException(key + ": " + e.getMessage(), e);
    }
  }

  private static int count(Map<String, String> conf, String key) {
    return Integer.parseInt(matching(conf, key, "1", "[1-9][0-9]{0,3}", "4"));
  }

  private static double factor(Map<String, String> conf) {
    return Double.parseDouble(matching(conf, FACTOR, "0.1", "[0-9]{0,2}\\.?[0-9]{1,9}", "0.4"));
  }

  private static String matching(
      Map<String, String> conf, String key, String otherwise, String pattern, String example) {
    String text = conf.getOrDefault(key, otherwise);
    if (!text.matches(pattern)) {
      throw new SetupException(
          "%s cannot be '%s'. Write a number such as %s.".formatted(key, text, example));
    }
    return text;
  }
}
