package dev.udfbridge.examples;

import dev.udfbridge.Bridge;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonModule;
import java.nio.file.Path;
import java.util.List;

/** Prints a plan without reading a row. The two row functions share one trip to Python. */
public final class Explain {
  record Order(String city, String email, double price) {}

  public static void main(String[] args) {
    var text = PythonModule.file(Path.of("udfs/text.py"));
    var prices = PythonModule.file(Path.of("udfs/prices.py"));

    try (Bridge bridge = Bridge.builder().build()) {
      Pipeline pipeline =
          bridge
              .from(List.<Order>of(), Order.class)
              .withColumn("code", text.udf("initials"))
              .withColumn("masked", text.udf("mask_email"))
              .groupBy("code")
              .aggregate("median", prices.udf("median"), "price");
      System.out.println(pipeline.explain());
    }
  }
}
