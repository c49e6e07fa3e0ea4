package dev.udfbridge.examples.spark;

import dev.udfbridge.Bridge;
import dev.udfbridge.JobStats.Phase;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Step;
import dev.udfbridge.spark.Bill;
import dev.udfbridge.spark.SparkBridge;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Runs a scalar and a grouped function on a cluster, and the same steps without Spark. */
public final class OrdersJob {
  // Whole amounts make the sums in fit exact, so the order of a group's rows cannot matter.
  private static final String ORDERS =
      """
      select id, id % 2000 as customer, id % 9 + 1 as items, double(pmod(hash(id), 500)) as amount
      from range(0, 100000, 1, 4)
      """;

  private OrdersJob() {}

  /** Takes the path of orders.py, and exits with 0 only if both ways agree. */
  public static void main(String[] arguments) throws IOException {
    PythonModule code = PythonModule.file(Path.of(arguments[0]));
    Step taxed = Step.of(code.udf("with_tax").returns("double")).as("gross");
    Step fits =
        Step.of(code.udf("fit").returns("customer long, slope double"))
            .groupBy(List.of("customer"));

    boolean agree = true;
    try (SparkSession spark = SparkSession.builder().appName("orders").getOrCreate();
        Bridge local = Bridge.builder().build()) {
      SparkBridge python = SparkBridge.of(spark);
      Dataset<Row> orders = spark.sql(ORDERS);
      var sameOrders =
          local.fromRows(orders.schema().toDDL().replace(" NOT NULL", ""), values(orders));
      for (var step : List.of(Map.entry("with_tax", taxed), Map.entry("fit", fits))) {
        List<List<Object>> onCluster = values(python.apply(orders, step.getValue()));
        List<List<Object>> here =
            sameOrders.apply(step.getValue()).toList().stream().map(row -> row.values()).toList();
        boolean same = counted(onCluster).equals(counted(here));
        System.out.printf(
            "%s: %,d rows from the cluster %s those from the local engine%n",
            step.getKey(), onCluster.size(), same ? "equal" : "DIFFER FROM");
        agree &= same;
      }
      print(python.bill());
    }
    System.exit(agree ? 0 : 1);
  }

  private static void print(Bill bill) {
    System.out.printf(
        "The bill: %,d rows in, %,d rows out, %,d ms in the functions, %d MiB in the largest worker%n",
        bill.rowsIn(),
        bill.rowsOut(),
        bill.time(Phase.FUNCTION).toMillis(),
        bill.peakWorkerBytes() >> 20);
  }

  private static List<List<Object>> values(Dataset<Row> rows) {
    return rows.collectAsList().stream()
        .map(row -> IntStream.range(0, row.size()).mapToObj(row::get).toList())
        .toList();
  }

  private static Map<List<Object>, Long> counted(List<List<Object>> rows) {
    return rows.stream().collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
  }
}
