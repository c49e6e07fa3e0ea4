package dev.udfbridge.benchmarks;

import dev.udfbridge.types.DataType;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** A kind of column, with seeded values. */
public enum Sample {
  BIGINT("bigint"),
  DOUBLE("double"),
  TEXT("string"),
  NESTED("array<struct<id:bigint,email:string>>");

  /** The elements of {@link #NESTED}, three to a row. */
  record Contact(long id, String email) {}

  private final String ddl;

  Sample(String ddl) {
    this.ddl = ddl;
  }

  DataType type() {
    return DataType.parse(ddl);
  }

  /** The one column of {@link #rows}, in DDL. */
  String columns() {
    return "value " + ddl;
  }

  List<List<Object>> rows(int count) {
    var random = new Random(1);
    return Stream.generate(() -> List.of(value(random))).limit(count).toList();
  }

  private Object value(Random random) {
    return switch (this) {
      case BIGINT -> random.nextLong(1L << 40);
      case DOUBLE -> random.nextDouble();
      case TEXT -> email(random);
      case NESTED ->
          Stream.generate(() -> new Contact(random.nextInt(), email(random))).limit(3).toList();
    };
  }

  private static String email(Random random) {
    return "user" + random.nextInt(1_000_000) + "@example.com";
  }
}
