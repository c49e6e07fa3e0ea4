package dev.udfbridge.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.udfbridge.Bridge;
import dev.udfbridge.PythonEnvironment;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Serializer;
import dev.udfbridge.lab.TaxReport.Line;
import dev.udfbridge.lab.TaxReport.Way;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TaxTest {
  record Sale(int shop, double amount) {}

  private static final List<Sale> SALES =
      IntStream.range(0, 300).mapToObj(i -> new Sale(i % 3, i)).toList();

  private static final PythonModule CODE =
      PythonModule.source(
          """
          def tenth(amount) -> float:
              return amount / 10

          def tenths(amount):
              return amount * 0.1

          def total(amount: "pd.Series") -> float:
              return amount.sum()
          """);

  private static Workload job(String function) {
    return Workload.of(CODE.udf(function), bridge -> bridge.from(SALES, Sale.class));
  }

  @Test
  void runsEveryWayAndChecksItsResult() {
    TaxReport report;
    try (RootAllocator memory = new RootAllocator()) {
      report =
          Tax.of(job("tenth").bridges(() -> Bridge.builder().allocator(memory)))
              .twin(CODE.udf("tenths"))
              .sql("amount / 10 -- as Python does")
              .sampleRows(40)
              .repeats(3)
              .run();
    }

    assertThat(report.ways())
        .extracting(Line::way, Line::result, Line::rows)
        .containsExactly(
            tuple(Way.ROUND_TRIP, "equal", 40L),
            tuple(Way.STOCK_WORKER, "equal", 300L),
            tuple(Way.PICKLE, "equal", 300L),
            tuple(Way.ARROW, "equal", 300L),
            tuple(Way.TWIN, "close", 300L),
            tuple(Way.SQL, "equal", 300L),
            tuple(Way.FUNCTION_ALONE, "floor", 300L));
    Line trips = report.ways().get(0);
    assertThat(trips.crossings()).isEqualTo(40);
    // How far the phases overlap depends on the machine's load; none of the time may be missing.
    assertThat(trips.bill().values().stream().mapToDouble(Double::doubleValue).sum())
        .isGreaterThan(trips.median() * 0.999);
    assertThat(report.resultsEqual()).isTrue();
    assertThat(report.text()).containsIgnoringWhitespaces("Function", "× floor", "first 40 rows");
    assertThat(report.json()).contains("\"nanos_per_row\"", "\"python_decode\"");
  }

  @Test
  void aRoundTripSendsNoRowBeforeTheLastIsAnswered() {
    List<String> traffic = Collections.synchronizedList(new ArrayList<>());
    try (Bridge bridge = TaxRace.oneRowInFlight(Bridge.builder()).build()) {
      job("tenth")
          .serializer(Serializer.PICKLE)
          .on(bridge)
          .onWire((worker, toWorker, bytes) -> traffic.add(toWorker ? ">" : "<"))
          .count();
    }

    // The task's opening message need not be answered before the first row is sent.
    assertThat(String.join("", traffic).replaceAll("<+", "<")).matches(">{0,2}(><){300,302}");
  }

  @Test
  void takesAGroupedJobAndSaysWhichWayDiffers() {
    TaxReport report =
        Tax.of(job("total").groupBy(List.of("shop"))).sql("max(amount)").repeats(1).run();

    assertThat(report.ways())
        .extracting(Line::result)
        .containsExactly("skipped", "equal", "equal", "differs", "floor");
    assertThat(report.resultsEqual()).isFalse();
    assertThat(report.text()).containsIgnoringWhitespaces("RESULTS DIFFER", "[0, 297.0]");
  }

  @Test
  void skipsWhatABarePythonCannotRun(@TempDir Path folder) throws Exception {
    String python = System.getenv().getOrDefault("UDF_BRIDGE_PYTHON", "python3");
    var venv = new ProcessBuilder(python, "-m", "venv", "--without-pip", folder.toString());
    assertThat(venv.start().waitFor()).isZero();
    var bare = PythonEnvironment.interpreter(folder.resolve("bin/python").toString());

    TaxReport report =
        Tax.of(job("tenth").bridges(() -> Bridge.builder().python(bare))).repeats(1).run();

    assertThat(report.ways())
        .extracting(Line::result)
        .containsExactly("equal", "skipped", "equal", "skipped", "floor");
    assertThat(report.ways().get(1).detail()).contains("pip install");
    assertThat(report.resultsEqual()).isTrue();
  }
}
