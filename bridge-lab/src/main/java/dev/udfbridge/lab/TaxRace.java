package dev.udfbridge.lab;

import dev.udfbridge.Bridge;
import dev.udfbridge.BridgeBuilder;
import dev.udfbridge.Mode;
import dev.udfbridge.Serializer;
import dev.udfbridge.Table;
import dev.udfbridge.Udf;
import dev.udfbridge.WorkerKind;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.core.vector.MappedSource;
import dev.udfbridge.core.vector.Rebatcher;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.lab.TaxReport.Line;
import dev.udfbridge.lab.TaxReport.Way;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One run of a {@link Tax}: enters each way, checks its result, and times them all in turns. */
final class TaxRace {
  private static final long WARM_UP_NANOS = 300_000_000;
  private static final int MOST_WARM_UPS = 5;

  /** Spark pickles so many rows at a time, unless told otherwise. */
  private static final int SPARK_PICKLED_ROWS = 100;

  private final Tax options;
  private final Bench bench;
  private final Bridge ours;
  private final Mode mode;
  private final Workload job;
  private final List<TaxEntry> entries = new ArrayList<>();
  private final List<Line> lines = new ArrayList<>();
  private @Nullable Table expected;

  TaxRace(Tax options, Bench bench) {
    this.options = options;
    this.bench = bench;
    this.ours = bench.build(builder());
    this.mode = ours.modeOf(bench.workload.udf);
    this.job = named(bench.workload, ours);
  }

  TaxReport run() {
    enterOurWorker();
    enterAlternatives();
    String stock = hasPickle() ? "Pickled, as Spark does it" : "Spark's own worker";
    ifPossible(Way.STOCK_WORKER, stock, () -> enter(Way.STOCK_WORKER, stock, stockWorker()));
    enterRoundTrip();
    enterFloor();
    entries.forEach(this::warmUp);
    // In turns, so that a change in the machine's load falls on all ways alike.
    for (int round = 1; round <= options.repeats; round++) {
      options.progress.accept("Round %d of %d".formatted(round, options.repeats));
      entries.forEach(TaxEntry::time);
    }
    entries.forEach(entry -> lines.add(entry.line(options.workers)));
    lines.sort(Comparator.comparing(Line::way));
    boolean equal = lines.stream().noneMatch(line -> line.result().equals(Agreement.DIFFERS));
    return new TaxReport(
        job.udf.name(), bench.rows, options.repeats, options.workers, equal, lines);
  }

  private void enterOurWorker() {
    Supplier<Contender> arrow = () -> Contender.python(job.serializer(Serializer.ARROW), ours);
    if (!hasPickle()) {
      enter(Way.ARROW, "Arrow batches", arrow.get());
      return;
    }
    enter(Way.PICKLE, "Pickled by UDF Bridge", Contender.python(plainest(), ours));
    String label = "Arrow rows";
    ifPossible(Way.ARROW, label, () -> enter(Way.ARROW, label, arrow.get()));
  }

  private void enterAlternatives() {
    Udf twin = options.twin;
    if (twin != null) {
      Bridge bridge = bench.build(builder());
      // A function with no hints or decorator looks like a row function, which no twin is.
      Udf vectorised = bridge.modeOf(twin) == Mode.ROW ? twin.mode(Mode.SCALAR) : twin;
      Workload other =
          named(
              bench.workload.function(vectorised).inPlaceOf(ours.signatureOf(job.udf), bridge),
              bridge);
      enter(Way.TWIN, "Vectorised: " + twin.name(), Contender.python(other, bridge));
    }
    if (options.sql != null) {
      enter(Way.SQL, "Built-in SQL", Contender.sql(options.sql, bench.workload, ours));
    }
  }

  private Contender stockWorker() {
    BridgeBuilder stock = builder().worker(WorkerKind.PYSPARK);
    return Contender.python(
        plainest(),
        bench.build(hasPickle() ? stock.maxRecordsPerBatch(SPARK_PICKLED_ROWS) : stock));
  }

  private void enterRoundTrip() {
    String label = "One row per round trip";
    if (!hasPickle() && mode != Mode.SCALAR) {
      lines.add(
          Line.unmeasured(
              Way.ROUND_TRIP,
              label,
              "skipped",
              "In " + mode + " mode a function does not answer row by row."));
      return;
    }
    options.progress.accept("Checking: " + label);
    Table sample = sample();
    Workload sampled = plainest().reading(bridge -> bridge.from(sample));
    Bridge lockstep = bench.build(oneRowInFlight(builder()));
    Contender contender = Contender.python(sampled, lockstep);
    Agreement agreement = check(bench.hold(sampled.on(ours)), contender);
    entries.add(
        new TaxEntry(Way.ROUND_TRIP, label, sample.rows(), contender.timedRun(), agreement));
  }

  private void enterFloor() {
    Way way = Way.FUNCTION_ALONE;
    String label = "The function alone";
    options.progress.accept("Preparing: " + label);
    ifPossible(
        way,
        label,
        () ->
            entries.add(
                new TaxEntry(
                    way, label, bench.rows, Floor.of(plainest(), bench), Agreement.FLOOR)));
  }

  static BridgeBuilder oneRowInFlight(BridgeBuilder builder) {
    return builder.workers(1).batchesInFlight(1).maxRecordsPerBatch(1);
  }

  private Table sample() {
    BatchLimit limit = BatchLimit.DEFAULT.withRows(options.sampleRows);
    BatchSource rows =
        new Rebatcher(Inputs.open(job.input.apply(ours), ours), limit, ours.allocator());
    AtomicBoolean taken = new AtomicBoolean();
    BatchSource first =
        new MappedSource(
            rows, rows.schema(), batch -> taken.getAndSet(true) ? null : batch.share());
    return bench.hold(Inputs.from(first, ours));
  }

  /** A way that is ours to offer: where it cannot run, the others are still worth seeing. */
  private void ifPossible(Way way, String label, Runnable entering) {
    try {
      entering.run();
    } catch (CancelledException e) {
      throw e;
    } catch (BridgeException e) {
      String result = e instanceof SetupException ? "skipped" : "failed";
      lines.add(Line.unmeasured(way, label, result, String.valueOf(e.getMessage())));
    }
  }

  /** The first way's result is the one that all others must give. */
  private void enter(Way way, String label, Contender contender) {
    options.progress.accept("Checking: " + label);
    Agreement agreement = Agreement.EQUAL;
    if (expected == null) {
      expected = bench.hold(contender.result().get());
    } else {
      agreement = check(expected, contender);
    }
    entries.add(new TaxEntry(way, label, bench.rows, contender.timedRun(), agreement));
  }

  private Agreement check(Table wanted, Contender contender) {
    try (Table actual = contender.result().get().toTable()) {
      return Agreement.of(wanted, actual, job, ours);
    }
  }

  /**
   * The check was each way's first run. Short jobs need more, for the JVM to compile their code.
   */
  private void warmUp(TaxEntry entry) {
    options.progress.accept("Warming up: " + entry.label);
    long nanos = 0;
    for (int run = 0; run < MOST_WARM_UPS && nanos < WARM_UP_NANOS; run++) {
      nanos += entry.timedRun.get().nanos();
    }
  }

  private BridgeBuilder builder() {
    return bench
        .workload
        .builder()
        .worker(WorkerKind.BRIDGE)
        .workers(options.workers)
        .batchesInFlight(options.inFlight);
  }

  private Workload named(Workload workload, Bridge bridge) {
    try (Inputs inputs = new Inputs(workload, bridge)) {
      return workload.named(bridge.modeOf(workload.udf), inputs.columns());
    }
  }

  /** The job on the serializer that needs least of Python. */
  private Workload plainest() {
    return job.serializer(hasPickle() ? Serializer.PICKLE : Serializer.ARROW);
  }

  private boolean hasPickle() {
    if (mode != Mode.TABLE) {
      return mode == Mode.ROW;
    }
    try {
      job.serializer(Serializer.PICKLE).on(ours).schema();
      return true;
    } catch (SetupException takesPyarrow) {
      return false;
    }
  }
}
