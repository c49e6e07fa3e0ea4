package dev.udfbridge.examples;

import dev.udfbridge.Bridge;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Udf;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;

/** A table function turns each row into any number of rows: here, a bill into its instalments. */
public final class TableFunction {
  record Bill(String id, BigDecimal total, int months) {}

  record Instalment(String id, int month, BigDecimal due) {}

  public static void main(String[] args) {
    Udf instalments = PythonModule.file(Path.of("udfs/payments.py")).udf("Instalments");
    var bills =
        List.of(new Bill("A", new BigDecimal("100"), 3), new Bill("B", new BigDecimal("19.99"), 1));

    try (Bridge bridge = Bridge.builder().build()) {
      bridge
          .from(bills, Bill.class)
          .lateral(instalments)
          .toList(Instalment.class)
          .forEach(System.out::println);
    }
  }
}
