package dev.udfbridge.examples.spark;

import dev.udfbridge.PythonModule;
import dev.udfbridge.Step;
import dev.udfbridge.spark.SparkBridge;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Our side of one race in race.py, which starts it and reads what it prints. */
public final class Race {
  private Race() {}

  /** Takes the module, function, return type, key or "", warm-up query, query and run count. */
  public static void main(String[] arguments) throws IOException {
    Step plain =
        Step.of(PythonModule.file(Path.of(arguments[0])).udf(arguments[1]).returns(arguments[2]));
    Step step = arguments[3].isEmpty() ? plain : plain.groupBy(List.of(arguments[3]));
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      SparkBridge python = SparkBridge.of(spark);
      Dataset<Row> warmUp = python.apply(spark.sql(arguments[4]), step);
      System.out.println("digest " + warmUp.selectExpr("sum(hash(*))").first().get(0));
      for (int run = 0; run < Integer.parseInt(arguments[6]); run++) {
        long start = System.nanoTime();
        python.apply(spark.sql(arguments[5]), step).write().format("noop").mode("overwrite").save();
        System.out.printf(Locale.ROOT, "seconds %.3f%n", (System.nanoTime() - start) / 1e9);
      }
    }
  }
}
