package dev.udfbridge.examples;

import dev.udfbridge.Bridge;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Udf;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;

/** A grouped aggregate: each country's prices go in as a pandas Series, and one value comes out. */
public final class MedianPerCountry {
  record Order(String country, double price) {}

  record Typical(String country, double median) {}

  public static void main(String[] args) {
    Udf median = PythonModule.file(Path.of("udfs/prices.py")).udf("median");
    var orders =
        List.of(
            new Order("PT", 12),
            new Order("JP", 30),
            new Order("PT", 900),
            new Order("JP", 45),
            new Order("PT", 20));

    try (Bridge bridge = Bridge.builder().build()) {
      var medians = bridge.from(orders, Order.class).groupBy("country").aggregate("median", median);
      // Groups come out in any order.
      medians.toList(Typical.class).stream()
          .sorted(Comparator.comparing(Typical::country))
          .forEach(System.out::println);
    }
  }
}
