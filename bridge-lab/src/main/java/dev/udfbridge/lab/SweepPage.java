package dev.udfbridge.lab;

import dev.udfbridge.lab.SweepReport.Point;
import dev.udfbridge.lab.SweepReport.Recommendation;
import dev.udfbridge.lab.SweepReport.Run;
import dev.udfbridge.lab.TaxReport.Spread;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The tables and charts of a sweep. */
final class SweepPage {

  private record Speeds(String name, List<@Nullable Double> values) {}

  private record Cell(int column, int row, String outcome, String text) {}

  private record Trace(String name, boolean killed, List<Point> points) {}

  private final SweepReport report;
  private final List<Run> runs;
  private final List<Integer> sizes;

  SweepPage(SweepReport report) {
    this.report = report;
    this.runs = report.runs();
    this.sizes = runs.stream().map(Run::maxRecordsPerBatch).distinct().sorted().toList();
  }

  Page page() {
    List<Page.Block> blocks = new ArrayList<>(List.of(throughput(), frontier()));
    grouped(runs, Run::cap).forEach(same -> blocks.add(memory(same)));
    blocks.add(table());
    grouped(runs.stream().filter(run -> run.error() != null).toList(), Run::status).stream()
        .forEach(same -> blocks.add(failure(same.get(0))));
    Recommendation advice = report.recommendation();
    String lead =
        (advice.options() == null ? "" : "Recommended: " + advice.options() + ". ")
            + advice.reason();
    String title =
        "A sweep of " + report.function() + " over " + Figures.count(report.rows(), "row");
    return new Page(title, lead, blocks);
  }

  private Page.Block table() {
    var headings = List.of("Batch", "Cap", "Run on", "Rows a second", "Peak", "Status", "Outcome");
    return new Page.Grid(
        "Every run",
        headings,
        IntStream.range(0, runs.size()).mapToObj(this::line).toList(),
        List.of(0, 1, 3, 4, 5));
  }

  private List<String> line(int index) {
    Run run = runs.get(index);
    return List.of(
        Figures.count(run.maxRecordsPerBatch()),
        run.memoryCapBytes() == null ? "none" : Figures.bytes(run.cap()),
        run.crew(),
        run.status() == 0 ? Figures.brief(run.rowsPerSecond()) : "",
        run.peakWorkerBytes() == 0 ? "" : Figures.bytes(run.peakWorkerBytes()),
        Integer.toString(run.status()),
        outcome(run)
            + (Objects.equals(report.recommendation().run(), index) ? ", recommended" : ""));
  }

  private static Page.Block failure(Run run) {
    return new Page.Excerpt(
        "The first run with status " + run.status(), String.valueOf(run.error()));
  }

  private Page.Block throughput() {
    List<Speeds> lines = new ArrayList<>();
    for (List<Run> crew : grouped(runs, Run::crew)) {
      List<@Nullable Double> values = new ArrayList<>();
      sizes.forEach(size -> values.add(medianSpeed(crew, size)));
      lines.add(new Speeds(crew.get(0).crew(), values));
    }
    return new Page.Chart(
        "Throughput by batch size", "throughput", Map.of("sizes", sizes, "lines", lines));
  }

  /** Over the caps under which this size lived. */
  private static @Nullable Double medianSpeed(List<Run> crew, int size) {
    List<Run> lived =
        crew.stream().filter(run -> run.status() == 0 && run.maxRecordsPerBatch() == size).toList();
    return lived.isEmpty()
        ? null
        : Spread.of(lived.stream().mapToDouble(Run::rowsPerSecond)).median();
  }

  private Page.Block frontier() {
    List<String> rows = new ArrayList<>();
    List<Cell> cells = new ArrayList<>();
    for (List<Run> same : grouped(runs, run -> run.cap() + run.crew())) {
      for (Run run : same) {
        String text =
            run.status() == 0 ? Figures.bytes(run.peakWorkerBytes()) : "exit " + run.status();
        cells.add(
            new Cell(sizes.indexOf(run.maxRecordsPerBatch()), rows.size(), outcome(run), text));
      }
      rows.add(cap(same.get(0)) + ", " + same.get(0).crew());
    }
    return new Page.Chart(
        "Living and killed, with each run's peak",
        "frontier",
        Map.of("sizes", sizes, "rows", rows, "cells", cells));
  }

  private static Page.Block memory(List<Run> sameCap) {
    boolean oneCrew = grouped(sameCap, Run::crew).size() == 1;
    List<Trace> lines = new ArrayList<>();
    for (Run run : sameCap) {
      String name =
          Figures.count(run.maxRecordsPerBatch(), "row") + (oneCrew ? "" : ", " + run.crew());
      lines.add(new Trace(name, run.killed(), untilItsEnd(run)));
    }
    Run first = sameCap.get(0);
    long cap = first.memoryCapBytes() == null ? 0 : first.cap();
    return new Page.Chart(
        "Memory over time, " + cap(first), "memory", Map.of("cap", cap, "lines", lines));
  }

  /** A killed run ends at its peak, which may have come and gone between two samples. */
  private static List<Point> untilItsEnd(Run run) {
    if (!run.killed() || run.memory().isEmpty()) {
      return run.memory();
    }
    List<Point> points =
        new ArrayList<>(
            run.memory().stream().takeWhile(point -> point.bytes() <= run.cap()).toList());
    Point last = run.memory().get(Math.min(points.size(), run.memory().size() - 1));
    points.add(new Point(last.seconds(), run.peakWorkerBytes()));
    return points;
  }

  private static String cap(Run run) {
    return run.memoryCapBytes() == null ? "no cap" : "cap " + Figures.bytes(run.cap());
  }

  private static String outcome(Run run) {
    if (run.status() != 0) {
      return run.killed() ? "killed" : "failed";
    }
    return SweepAdvice.hasHeadroom(run) ? "lived" : "lived, little headroom";
  }

  private static Collection<List<Run>> grouped(List<Run> runs, Function<Run, Object> key) {
    return runs.stream()
        .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
        .values();
  }
}
