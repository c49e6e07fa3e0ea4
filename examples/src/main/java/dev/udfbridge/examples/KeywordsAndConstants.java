package dev.udfbridge.examples;

import static dev.udfbridge.Argument.column;
import static dev.udfbridge.Argument.constant;

import dev.udfbridge.Bridge;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Udf;
import java.nio.file.Path;
import java.util.List;

/** Calls {@code label(amount, currency=unit, digits=1)}: two columns and a constant. */
public final class KeywordsAndConstants {
  record Payment(double amount, String unit) {}

  public static void main(String[] args) {
    Udf label =
        PythonModule.file(Path.of("udfs/payments.py"))
            .udf("label")
            .with(column("amount"), column("unit").named("currency"), constant(1).named("digits"));
    var payments = List.of(new Payment(1234.56, "EUR"), new Payment(80, "USD"));

    try (Bridge bridge = Bridge.builder().build()) {
      bridge
          .from(payments, Payment.class)
          .withColumn("label", label)
          .select("label")
          .toList(String.class)
          .forEach(System.out::println);
    }
  }
}
