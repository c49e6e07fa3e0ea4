package dev.udfbridge.lab;

import dev.udfbridge.JobStats.Phase;
import dev.udfbridge.lab.Contender.Timing;
import dev.udfbridge.lab.TaxReport.Line;
import dev.udfbridge.lab.TaxReport.Spread;
import dev.udfbridge.lab.TaxReport.Way;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** One way's timings, and the line of the report that they make. */
final class TaxEntry {
  private static final Set<Phase> ITEMISED = EnumSet.range(Phase.GROUPING, Phase.JAVA_DECODE);
  private static final Set<Phase> IN_PYTHON = EnumSet.range(Phase.TRANSFER, Phase.PYTHON_ENCODE);

  final Way way;
  final String label;
  final Supplier<Timing> timedRun;

  private final long rows;
  private final Agreement agreement;
  private final List<Timing> timings = new ArrayList<>();

  TaxEntry(Way way, String label, long rows, Supplier<Timing> timedRun, Agreement agreement) {
    this.way = way;
    this.label = label;
    this.rows = rows;
    this.timedRun = timedRun;
    this.agreement = agreement;
  }

  void time() {
    timings.add(timedRun.get());
  }

  /** The bill is that of the median run, so that its parts belong together. */
  Line line(int workers) {
    Spread wall = Spread.of(timings.stream().mapToDouble(run -> (double) run.nanos() / rows));
    Timing typical =
        timings.stream()
            .sorted(Comparator.comparingLong(Timing::nanos))
            .toList()
            .get((timings.size() - 1) / 2);
    Map<String, Double> bill = new LinkedHashMap<>();
    ITEMISED.forEach(phase -> bill.put(name(phase), perRow(typical, phase, workers)));
    // Java cannot tell the stock worker's work from waiting.
    bill.put(
        name(Phase.WAITING), way == Way.STOCK_WORKER ? 0 : perRow(typical, Phase.WAITING, workers));
    double itemised = bill.values().stream().mapToDouble(Double::doubleValue).sum();
    bill.put("other", Math.max(0, wall.median() - itemised));
    return new Line(
        way,
        label,
        agreement.verdict(),
        agreement.detail(),
        rows,
        typical.batches(),
        typical.bytes(),
        wall,
        bill);
  }

  private double perRow(Timing run, Phase phase, int workers) {
    int sharers = IN_PYTHON.contains(phase) && way != Way.ROUND_TRIP ? workers : 1;
    double nanos = (double) run.bill().getOrDefault(phase, Duration.ZERO).toNanos();
    return nanos / rows / Math.max(1, Math.min(sharers, run.batches()));
  }

  private static String name(Phase phase) {
    return phase.name().toLowerCase(Locale.ROOT);
  }
}
