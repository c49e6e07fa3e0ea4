package dev.udfbridge.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.Bridge;
import dev.udfbridge.BridgeBuilder;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Serializer;
import dev.udfbridge.Udf;
import dev.udfbridge.error.MemoryKillException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Runs each outage and its fix, with the data and settings of {@code outages/run}. */
@EnabledOnOs(OS.LINUX)
class OutagesTest {
  record Order(long id, String customer, double amount) {}

  private static final List<Order> ORDERS =
      IntStream.range(0, 12_000)
          .mapToObj(
              id -> new Order(id, id % 2 == 1 ? "megamart" : "shop " + id % 100, id % 997 + 0.5))
          .toList();

  @Test
  void aBatchTooLargeForItsModel() {
    var score = column(udf("large_batch.py", "score"));
    assertKilled(capped(), score, "--max-records-per-batch");
    assertLives(capped().maxRecordsPerBatch(1_000), score);
  }

  @Test
  void oneGiantGroup() {
    assertKilled(capped(), byCustomer("rank_by_pairs"), "customer='megamart'");
    assertLives(capped(), byCustomer("rank_by_sorting"));
  }

  @Test
  void tooManyWorkersForOneOverhead() {
    var rate = column(udf("crowded_container.py", "rate").serializer(Serializer.PICKLE));
    assertKilled(executor("4"), rate, "--workers");
    assertLives(executor("2"), rate);
  }

  @Test
  void aLeak() {
    BridgeBuilder settings = capped().maxRecordsPerBatch(100);
    assertKilled(settings, column(udf("leak.py", "invoice_size")), "suggests a leak");
    assertLives(settings, column(udf("leak.py", "invoice_size_bounded")));
  }

  private static BridgeBuilder capped() {
    return Bridge.builder().workers(1).memoryCap("160m");
  }

  private static BridgeBuilder executor(String cores) {
    // With many batches, no worker can finish before the last has loaded its table.
    return Bridge.builder()
        .sparkExecutor(Map.of("memoryOverhead", "200m", "cores", cores))
        .maxRecordsPerBatch(100);
  }

  private static Udf udf(String file, String name) {
    return PythonModule.file(Path.of("outages", file)).udf(name);
  }

  private static UnaryOperator<Pipeline> column(Udf udf) {
    return orders -> orders.withColumn("result", udf);
  }

  private static UnaryOperator<Pipeline> byCustomer(String name) {
    return orders -> orders.groupBy("customer").apply(udf("giant_group.py", name));
  }

  private static void assertKilled(
      BridgeBuilder settings, UnaryOperator<Pipeline> job, String says) {
    assertThatThrownBy(() -> assertLives(settings, job))
        .isInstanceOf(MemoryKillException.class)
        .hasMessageContaining(says);
  }

  private static void assertLives(BridgeBuilder settings, UnaryOperator<Pipeline> job) {
    try (Bridge bridge = settings.build()) {
      assertThat(job.apply(bridge.from(ORDERS, Order.class)).count()).isEqualTo(ORDERS.size());
    }
  }
}
