package dev.udfbridge.core.memory;

import static dev.udfbridge.core.memory.Bytes.MIB;
import static dev.udfbridge.core.memory.Bytes.show;

import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.DeathReport;
import dev.udfbridge.error.DeathReport.Limit;
import dev.udfbridge.error.DeathReport.Moment;
import dev.udfbridge.error.MemoryKillException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Explains a memory kill, and works out the setting that would probably fit. */
public final class Obituary {
  private static final int MOMENTS_SHOWN = 6;

  private final Gauge gauge;
  private final Overrun overrun;
  private final Work work;
  private final long idle;

  public Obituary(Gauge gauge, Overrun overrun, Work work) {
    this.gauge = gauge;
    this.overrun = overrun;
    this.work = work;
    this.idle = gauge.idle();
  }

  /** The failure of the job that was at {@code site}. */
  public BridgeException toException(Site site) {
    if (isLoading() && !isCrowded() && overrun.limitBytes() < MemoryLimits.IDLE_NEED) {
      return new SetupException(
          "%s to start: %s is below what an idle worker needs. It held %s before it had any data; Python takes about 10 MiB, and 60 MiB with pandas and pyarrow. Allow at least 128m."
              .formatted(
                  new Site(site.function(), site.mode()), limitName("the"), show(overrun.bytes())));
    }
    DeathReport report = report();
    List<String> lines = new ArrayList<>(List.of(headline()));
    lines.addAll(evidence());
    lines.add(advice(report));
    return new MemoryKillException(site, String.join("\n", lines), report);
  }

  private DeathReport report() {
    return new DeathReport(
        overrun.limit(),
        overrun.limitBytes(),
        gauge.pid(),
        overrun.bytes(),
        idle,
        overrun.crowd().workers(),
        overrun.crowd().bytes(),
        work.rows(),
        work.bytes(),
        work.groups(),
        work.groupRows(),
        overrun.trail(),
        suggestedLimit(),
        suggestedRows());
  }

  private boolean isLoading() {
    return work.loading() || idle > overrun.limitBytes();
  }

  private boolean isCrowded() {
    return overrun.crowd().workers() > 1;
  }

  /** What the worker's data could take before the limit was reached. */
  private long room() {
    return Math.max(0, overrun.limitBytes() / overrun.crowd().workers() - idle);
  }

  private boolean isLeaking() {
    return work.finished() >= 2
        && !overrun.past()
        && work.kept() - idle > Math.max(room() / 2, 16 * MIB)
        && overrun.largestFall() < room() / 10;
  }

  /** A peak that had ended is known. A worker killed on its way up would have gone higher. */
  private long need() {
    long doubled = overrun.bytes() + Math.max(0, overrun.bytes() - idle);
    return overrun.past() ? overrun.bytes() : Math.max(doubled, overrun.promised());
  }

  private long suggestedLimit() {
    long step = 32 * MIB;
    long wanted = need() * overrun.crowd().workers();
    return (wanted + wanted / 8 + step) / step * step;
  }

  private long suggestedRows() {
    boolean oneGroup = work.groups() == 1 || 2 * work.groupRows() > work.rows();
    if (isLoading() || isLeaking() || oneGroup || work.rows() < 2 || room() == 0) {
      return 0;
    }
    double fitting = Math.max(1, 0.8 * work.rows() * room() / Math.max(room(), need() - idle));
    long unit = (long) Math.pow(10, Math.floor(Math.log10(fitting)));
    return (long) fitting / unit * unit;
  }

  private String limitName(String whose) {
    String size = show(overrun.limitBytes());
    return switch (overrun.limit()) {
      case RESIDENT_CAP -> whose + " memory cap of " + size;
      case CGROUP_CAP -> whose + " cgroup's memory cap of " + size;
      case BUDGET -> "the pool's budget of " + size + " (" + gauge.limits().budget().origin() + ")";
    };
  }

  private String headline() {
    String when = isLoading() ? " while it loaded its code" : "";
    String held = show(overrun.bytes());
    if (overrun.limit() == Limit.CGROUP_CAP) {
      return "the kernel killed worker %d for memory%s: it reached %s."
          .formatted(gauge.pid(), when, limitName("its"));
    }
    String what =
        isCrowded()
            ? "%d workers held %s together, over %s, and it was the largest, at %s"
                .formatted(
                    overrun.crowd().workers(), show(overrun.crowd().bytes()), limitName(""), held)
            : "it %s %s, over %s"
                .formatted(overrun.past() ? "peaked at" : "held", held, limitName("its"));
    return "worker %d was killed for memory%s: %s.".formatted(gauge.pid(), when, what);
  }

  private List<String> evidence() {
    List<String> lines = new ArrayList<>();
    if (idle > 0) {
      lines.add("  Idle worker:  " + show(idle));
    }
    if (work.rows() > 0) {
      lines.add("  Batch:        " + rows(work.rows()) + ", " + show(work.bytes()) + " as sent");
    }
    if (work.groupRows() > 0) {
      String doubt = work.guessed() ? " (a guess: the largest of those that ran at the time)" : "";
      lines.add("  Group:        " + rows(work.groupRows()) + doubt);
    }
    if (!overrun.trail().isEmpty()) {
      lines.add("  Last moments: " + lastMoments());
    }
    return lines;
  }

  private static String rows(long count) {
    return count + (count == 1 ? " row" : " rows");
  }

  /** Polls at doubling distances from the end, so that both a slope and a cliff show. */
  private String lastMoments() {
    List<Moment> trail = overrun.trail();
    return IntStream.range(0, MOMENTS_SHOWN)
        .map(i -> Math.max(0, trail.size() - (1 << (MOMENTS_SHOWN - 1 - i))))
        .distinct()
        .mapToObj(trail::get)
        .map(moment -> moment.bytes() / MIB + " MiB at " + -moment.before().toMillis() + " ms")
        .collect(Collectors.joining(", "));
  }

  private String advice(DeathReport report) {
    String option = overrun.limit() == Limit.BUDGET ? "--memory-budget" : "--memory-cap";
    String raise = "%s %dm".formatted(option, report.suggestedLimitBytes() / MIB);
    if (isLeaking()) {
      return "Its memory grew over %d batches and never fell, which suggests a leak that smaller batches will not mend. Bound what the function keeps between calls, such as a cache."
          .formatted(work.finished());
    }
    List<String> fixes = new ArrayList<>();
    if (isCrowded()) {
      fixes.add("--workers " + Math.max(1, overrun.limitBytes() / need()));
    }
    if (report.suggestedRows() > 0) {
      fixes.add("--max-records-per-batch " + report.suggestedRows());
    }
    fixes.add(raise);
    String guess = "Try " + String.join(" or ", fixes) + ", which would probably fit";
    return work.groupRows() > 0 && report.suggestedRows() == 0
        ? guess + "; or split the group by a finer key, or take it as an iterator of batches."
        : guess + ".";
  }
}
