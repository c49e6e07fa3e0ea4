package dev.udfbridge.examples;

import dev.udfbridge.Bridge;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Udf;
import java.nio.file.Path;
import java.util.stream.Stream;

/** An endless stream of records, of which little more is read than the result needs. */
public final class RecordStream {
  record User(long id, String email) {}

  // The component maskedEmail takes the column masked_email.
  record Masked(long id, String maskedEmail) {}

  public static void main(String[] args) {
    Udf mask = PythonModule.file(Path.of("udfs/text.py")).udf("mask_email");
    Stream<User> users =
        Stream.iterate(1L, id -> id + 1).map(id -> new User(id, "user" + id + "@example.com"));

    // Closing the result stops the job and frees its workers.
    try (Bridge bridge = Bridge.builder().build();
        Stream<Masked> masked =
            bridge.from(users, User.class).withColumn("masked_email", mask).stream(Masked.class)) {
      masked.limit(3).forEach(System.out::println);
    }
  }
}
