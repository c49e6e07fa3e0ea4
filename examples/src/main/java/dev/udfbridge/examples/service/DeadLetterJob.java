package dev.udfbridge.examples.service;

import dev.udfbridge.Bridge;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Udf;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Stream;

/** A JDBC job that parses prices in Python. Rows that it cannot parse go to a dead-letter table. */
public final class DeadLetterJob {
  private static final Udf PARSE =
      PythonModule.source(
              """
              def parse(text: str) -> int:
                  euros, cents = text.removesuffix(" EUR").split(".")
                  return 100 * int(euros) + int(cents)
              """)
          .udf("parse");

  record Price(long id, long cents) {}

  record DeadLetter(long id, String error) {}

  private DeadLetterJob() {}

  public static void main(String[] args) throws SQLException {
    try (Connection database = DriverManager.getConnection("jdbc:h2:mem:");
        Statement sql = database.createStatement();
        Bridge bridge = Bridge.builder().build()) {
      sql.execute(
          """
          create table offers (id bigint, text varchar);
          create table prices (id bigint, cents bigint);
          create table dead_letters (id bigint, error varchar);
          insert into offers values (1, '12.50 EUR'), (2, 'on request'), (3, '0.99 EUR')
          """);
      run(bridge, database);
      bridge
          .from(sql.executeQuery("table prices"))
          .toList(Price.class)
          .forEach(System.out::println);
      bridge
          .from(sql.executeQuery("table dead_letters"))
          .toList(DeadLetter.class)
          .forEach(System.out::println);
    }
  }

  /** One transaction, so that each offer ends up in exactly one of the two tables. */
  private static void run(Bridge bridge, Connection database) throws SQLException {
    database.setAutoCommit(false);
    try (Statement query = database.createStatement();
        PreparedStatement good = database.prepareStatement("insert into prices values (?, ?)");
        PreparedStatement bad =
            database.prepareStatement("insert into dead_letters values (?, ?)");
        Stream<Price> prices =
            bridge
                .from(query.executeQuery("select id, text from offers"))
                .withColumnOrReject("cents", PARSE, rejects -> bury(rejects, bad))
                .stream(Price.class)) {
      prices.forEach(price -> insert(good, price.id(), price.cents()));
      database.commit();
    } catch (SQLException | RuntimeException e) {
      database.rollback();
      throw e;
    }
  }

  private static void bury(Pipeline rejects, PreparedStatement statement) {
    rejects.toList(DeadLetter.class).forEach(row -> insert(statement, row.id(), row.error()));
  }

  private static void insert(PreparedStatement statement, long id, Object value) {
    try {
      statement.setLong(1, id);
      statement.setObject(2, value);
      statement.executeUpdate();
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot store offer " + id, e);
    }
  }
}
