package dev.udfbridge.examples;

import dev.udfbridge.Bridge;
import dev.udfbridge.PythonEnvironment;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Udf;
import java.nio.file.Path;
import java.util.List;

/** An iterator function loads a scikit-learn model once, then scores batch after batch. */
public final class ModelScoring {
  record Flower(double petalLength, double petalWidth) {}

  record Scored(double petalLength, double petalWidth, String species) {}

  public static void main(String[] args) {
    Udf classify = PythonModule.file(Path.of("udfs/flowers.py")).udf("classify");
    var flowers = List.of(new Flower(1.4, 0.2), new Flower(4.2, 1.3), new Flower(6.0, 2.3));
    var python =
        PythonEnvironment.active()
            .orElseGet(() -> PythonEnvironment.managed("pandas", "pyarrow", "scikit-learn"));

    // Three batches of one row, and still the worker logs one load.
    try (Bridge bridge = Bridge.builder().python(python).workers(1).maxRecordsPerBatch(1).build()) {
      bridge
          .from(flowers, Flower.class)
          .withColumn("species", classify, "petal_length", "petal_width")
          .toList(Scored.class)
          .forEach(System.out::println);
    }
  }
}
