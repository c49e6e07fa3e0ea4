package dev.udfbridge.examples;

import dev.udfbridge.Bridge;
import dev.udfbridge.PythonModule;
import java.util.List;

/** Records in, a Python function, records out. Python needs only its standard library. */
public final class QuickStart {
  record User(long id, String email) {}

  record Contact(long id, String domain) {}

  public static void main(String[] args) {
    var python =
        PythonModule.source(
            """
            def domain(email: str) -> str:
                return email.partition("@")[2]
            """);
    var users = List.of(new User(1, "reader@example.com"), new User(2, "billing@example.org"));

    try (Bridge bridge = Bridge.builder().build()) {
      var contacts = bridge.from(users, User.class).withColumn("domain", python.udf("domain"));
      contacts.toList(Contact.class).forEach(System.out::println);
    }
  }
}
