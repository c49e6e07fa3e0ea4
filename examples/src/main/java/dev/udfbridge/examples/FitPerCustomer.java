package dev.udfbridge.examples;

import dev.udfbridge.Bridge;
import dev.udfbridge.PythonEnvironment;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Udf;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Fits a statsmodels trend for each customer: 50,000 of them, or as many as the argument says. */
public final class FitPerCustomer {
  private static final int MONTHS = 24;

  record Sale(int customer, int month, double amount) {}

  record Trend(int customer, double slope, double error) {
    @Override
    public String toString() {
      return String.format(
          Locale.ROOT, "customer %d: %.1f a month, +/- %.2f", customer, slope, error);
    }
  }

  public static void main(String[] args) {
    int customers = args.length == 0 ? 50_000 : Integer.parseInt(args[0]);
    Udf trend =
        PythonModule.file(Path.of("udfs/trends.py"))
            .udf("trend")
            .returns("customer int, slope double, error double");
    var python =
        PythonEnvironment.active()
            .orElseGet(() -> PythonEnvironment.managed("pandas", "pyarrow", "statsmodels"));

    try (Bridge bridge = Bridge.builder().python(python).build()) {
      List<Trend> trends =
          bridge
              .from(sales(customers), Sale.class)
              .groupBy("customer")
              .apply(trend)
              .toList(Trend.class);
      System.out.println(trends.size() + " fits");
      // Groups come out in any order.
      trends.stream()
          .sorted(Comparator.comparingInt(Trend::customer))
          .limit(3)
          .forEach(System.out::println);
    }
  }

  /** Month after month, for all customers. Customer n's sales grow by n % 10 a month. */
  private static Stream<Sale> sales(int customers) {
    var noise = new Random(1);
    return IntStream.range(0, MONTHS * customers)
        .mapToObj(
            row -> {
              int customer = row % customers + 1;
              int month = row / customers;
              return new Sale(customer, month, 100 + customer % 10 * month + noise.nextGaussian());
            });
  }
}
