package dev.udfbridge.spark;

import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** One Spark for all tests, as it takes seconds to start. Its shutdown hook stops it. */
final class Cluster {
  /** local[2], where a failed task gets a second attempt. */
  static final SparkSession SPARK =
      SparkSession.builder()
          .master("local[2,2]")
          .config("spark.ui.enabled", false)
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.sql.shuffle.partitions", 3)
          .config("spark.sql.adaptive.coalescePartitions.enabled", false)
          .config("spark.sql.session.timeZone", "UTC")
          .config("spark.sql.datetime.java8API.enabled", true)
          .config("spark.sql.execution.arrow.maxRecordsPerBatch", 64)
          // Generated code that does not compile would otherwise only be slow.
          .config("spark.sql.codegen.factoryMode", "CODEGEN_ONLY")
          .config("spark.sql.codegen.fallback", false)
          .getOrCreate();

  private Cluster() {}

  static SparkSession sessionWith(Map<String, String> settings) {
    SparkSession session = SPARK.newSession();
    settings.forEach(session.conf()::set);
    return session;
  }
}
