package dev.udfbridge.examples;

import dev.udfbridge.Bridge;
import dev.udfbridge.PythonModule;
import dev.udfbridge.types.Row;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Rows whose columns are known only at run time. A Java null is Python's None. */
public final class PlainRows {
  public static void main(String[] args) {
    var text = PythonModule.file(Path.of("udfs/text.py"));
    List<List<?>> people =
        List.of(List.of("Lisbon", "reader@example.com"), Arrays.asList("Cape Town", null));

    try (Bridge bridge = Bridge.builder().build()) {
      List<Row> rows =
          bridge
              .fromRows("city string, email string", people)
              .withColumn("code", text.udf("initials"), "city")
              .withColumn("email", text.udf("mask_email"), "email")
              .toList();
      rows.forEach(row -> System.out.println(row.get("code") + " " + row.get("email")));
    }
  }
}
