package dev.udfbridge.lab;

import dev.udfbridge.lab.SweepReport.Recommendation;
import dev.udfbridge.lab.SweepReport.Run;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chooses among a sweep's runs: the fastest setting that lives with headroom. */
final class SweepAdvice {
  /** The most of its cap that a recommended run may use. Tomorrow's data will not be today's. */
  static final double SAFE_SHARE = 0.8;

  private static final Comparator<Run> BY_SPEED = Comparator.comparingDouble(Run::rowsPerSecond);

  private SweepAdvice() {}

  static Recommendation of(List<Run> runs) {
    List<Run> safe = runs.stream().filter(SweepAdvice::hasHeadroom).toList();
    Run fastest = safe.stream().max(BY_SPEED).orElse(null);
    if (fastest == null) {
      return new Recommendation(null, null, whyNone(runs));
    }
    // A cap does not change the speed, so between caps only noise would choose.
    Run chosen =
        safe.stream()
            .filter(run -> differOnlyInCap(run, fastest))
            .min(Comparator.comparingLong(Run::cap))
            .orElse(fastest);
    return new Recommendation(runs.indexOf(chosen), options(chosen), why(chosen, fastest, runs));
  }

  static boolean hasHeadroom(Run run) {
    return run.status() == 0
        && run.memoryKills() == 0
        && run.peakWorkerBytes() <= SAFE_SHARE * run.cap();
  }

  private static boolean differOnlyInCap(Run one, Run other) {
    return one.maxRecordsPerBatch() == other.maxRecordsPerBatch()
        && one.crew().equals(other.crew());
  }

  private static String options(Run run) {
    return "--max-records-per-batch %d%s%s%s"
        .formatted(
            run.maxRecordsPerBatch(),
            run.workers() == null ? "" : " --workers " + run.workers(),
            run.serializer() == null ? "" : " --serializer " + run.serializer(),
            capOption(run.memoryCapBytes()));
  }

  private static String capOption(@Nullable Long bytes) {
    if (bytes == null) {
      return "";
    }
    return " --memory-cap " + (bytes % (1 << 20) == 0 ? (bytes >> 20) + "m" : bytes.toString());
  }

  private static String why(Run chosen, Run fastest, List<Run> runs) {
    String speed = Figures.brief(chosen.rowsPerSecond());
    String peak = Figures.bytes(chosen.peakWorkerBytes());
    if (chosen.memoryCapBytes() == null) {
      return "It is the fastest setting that lived: %s rows a second. A worker peaked at %s, so a cap of %s would leave it a fifth free."
          .formatted(speed, peak, roomFor(chosen));
    }
    String why =
        "It is the fastest setting that lived with a fifth of its cap free, under the smallest cap that leaves so much: %s rows a second, and a peak of %s, %s of the cap."
            .formatted(
                speed, peak, Figures.percent((double) chosen.peakWorkerBytes() / chosen.cap()));
    return runs.stream()
        .filter(run -> BY_SPEED.compare(run, fastest) > 0 && !differOnlyInCap(run, fastest))
        .max(BY_SPEED)
        .map(
            run ->
                "%s Batches of %s (%s) ran faster, but too close to their cap."
                    .formatted(why, Figures.count(run.maxRecordsPerBatch(), "row"), run.crew()))
        .orElse(why);
  }

  private static String whyNone(List<Run> runs) {
    Run leanest =
        runs.stream()
            .filter(run -> run.status() == 0)
            .min(Comparator.comparingLong(Run::peakWorkerBytes))
            .orElse(null);
    if (leanest != null) {
      return "No run lived with a fifth of its cap free. Try smaller batches, or a cap of %s with batches of %s."
          .formatted(roomFor(leanest), Figures.count(leanest.maxRecordsPerBatch(), "row"));
    }
    return runs.stream().anyMatch(Run::killed)
        ? "No run lived. Try smaller batches or larger caps."
        : "No run lived. Mend the failures listed, and sweep again.";
  }

  private static String roomFor(Run run) {
    return (long) Math.ceil(run.peakWorkerBytes() / SAFE_SHARE / (1 << 20)) + " MiB";
  }
}
