package dev.udfbridge.lab;

import dev.udfbridge.lab.TaxReport.Line;
import dev.udfbridge.lab.TaxReport.Spread;
import dev.udfbridge.lab.TaxReport.Way;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The bars, table and notes of a tax report. */
final class TaxPage {
  private static final int BAR_WIDTH = 56;

  /** {@code mark} draws it in a terminal. */
  private record Phase(String key, String name, String mark) {}

  private record Bar(
      String label, Map<String, Double> phases, double min, double median, double max) {}

  private static final List<Phase> PHASES =
      List.of(
          new Phase("grouping", "Grouping", "g"),
          new Phase("java_encode", "Java encodes", "J"),
          new Phase("transfer", "Transfer", "~"),
          new Phase("python_decode", "Python decodes", "p"),
          new Phase("function", "Function", "█"),
          new Phase("python_encode", "Python encodes", "P"),
          new Phase("java_decode", "Java decodes", "j"),
          new Phase("waiting", "Waiting", "w"),
          new Phase("other", "Not itemised", "·"));

  private final TaxReport report;
  private final List<Line> measured;

  TaxPage(TaxReport report) {
    this.report = report;
    this.measured = report.ways().stream().filter(line -> line.nanosPerRow() != null).toList();
  }

  Page page() {
    List<Page.Block> blocks = new ArrayList<>();
    // A round trip costs so much more that on one scale it would leave the other bars unseen.
    List<Line> batched = measured.stream().filter(line -> line.way() != Way.ROUND_TRIP).toList();
    blocks.add(chart("The bill for one row, in batches", batched));
    find(Way.ROUND_TRIP)
        .ifPresent(trip -> blocks.add(chart("Without batches", List.of(trip, ourWay()))));
    blocks.add(drawing(batched));
    var headings =
        List.of("Way", "A row", "Least to most", "× floor", "Crossings", "Bytes a row", "Result");
    var rows = report.ways().stream().map(this::row).toList();
    blocks.add(new Page.Grid("Side by side", headings, rows, List.of(1, 2, 3, 4, 5)));
    for (Line line : report.ways()) {
      if (line.detail() != null) {
        String detail = line.detail().replaceAll("\\s+", " ");
        blocks.add(new Page.Note("%s (%s): %s".formatted(line.label(), line.result(), detail)));
      }
    }
    blocks.add(new Page.Note(method()));
    return new Page("What crossing to Python costs: " + report.function(), lead(), blocks);
  }

  private String lead() {
    Line ours = ourWay();
    String crossing = "%s (%s)".formatted(Figures.nanos(ours.median()), ours.label());
    String times =
        floor() == 0
            ? "With the crossing a row takes " + crossing
            : "The function takes %s a row. With the crossing it takes %s, so %s of the time is tax"
                .formatted(
                    Figures.nanos(floor()),
                    crossing,
                    Figures.percent(Math.max(0, 1 - floor() / ours.median())));
    return "%s. %s. %s"
        .formatted(
            Figures.count(report.rows(), "row"),
            times,
            report.resultsEqual() ? "The results agree." : "THE RESULTS DIFFER; see below.");
  }

  private String method() {
    StringBuilder text =
        new StringBuilder(
            "Times are the median of %s after a warm-up, on %s, with the input in memory and start-up left out."
                .formatted(
                    Figures.count(report.repeats(), "run"),
                    Figures.count(report.workers(), "worker")));
    text.append(
        " The function alone is a plain loop in one Python process, over arguments that are in memory already; only other code or more workers can beat it.");
    find(Way.ROUND_TRIP)
        .ifPresent(
            trip ->
                text.append(
                    " Round trips are measured on the first "
                        + Figures.count(trip.rows(), "row")
                        + "."));
    find(Way.STOCK_WORKER)
        .ifPresent(
            stock ->
                text.append(
                    " Spark's worker does not itemise its time, and works while Java does."));
    find(Way.SQL).ifPresent(sql -> text.append(" DuckDB runs the SQL, and may use every core."));
    return text.toString();
  }

  private List<String> row(Line line) {
    Spread time = line.nanosPerRow();
    if (time == null) {
      return List.of(line.label(), "", "", "", "", "", line.result());
    }
    boolean crosses = line.crossings() > 0;
    return List.of(
        line.label(),
        Figures.nanos(time.median()),
        Figures.nanos(time.min()) + " to " + Figures.nanos(time.max()),
        floor() > 0 ? Figures.brief(time.median() / floor()) : "",
        crosses ? Figures.count(line.crossings()) : "",
        crosses ? Figures.brief((double) line.bytes() / line.rows()) : "",
        line.result());
  }

  private static Page.Block chart(String title, List<Line> lines) {
    List<Bar> bars = new ArrayList<>();
    for (Line line : lines) {
      Spread time = Objects.requireNonNull(line.nanosPerRow());
      bars.add(new Bar(line.label(), line.bill(), time.min(), time.median(), time.max()));
    }
    return new Page.Chart(title, "bill", Map.of("phases", PHASES, "bars", bars));
  }

  private Page.Block drawing(List<Line> batched) {
    double scale = batched.stream().mapToDouble(TaxPage::total).max().orElse(0);
    int labels = measured.stream().mapToInt(line -> line.label().length()).max().orElse(1);
    List<String> lines = new ArrayList<>();
    for (Line line : measured) {
      boolean shrunk = total(line) > scale;
      String bar = bar(line, shrunk ? total(line) : scale);
      String time = Figures.nanos(line.median()) + (shrunk ? ", off the scale" : "");
      lines.add(line.label() + " ".repeat(labels + 2 - line.label().length()) + bar + " " + time);
    }
    List<String> key =
        PHASES.stream()
            .filter(phase -> measured.stream().anyMatch(line -> part(line, phase) > 0))
            .map(phase -> phase.mark + " " + phase.name)
            .toList();
    lines.add("");
    lines.add(String.join("   ", key.subList(0, key.size() / 2)));
    lines.add(String.join("   ", key.subList(key.size() / 2, key.size())));
    return new Page.Drawing(lines);
  }

  /** Rounds the ends of the segments, not their lengths, so that errors do not add up. */
  private static String bar(Line line, double fullWidth) {
    StringBuilder bar = new StringBuilder();
    double end = 0;
    for (Phase phase : PHASES) {
      end += part(line, phase);
      bar.append(phase.mark.repeat((int) Math.round(BAR_WIDTH * end / fullWidth) - bar.length()));
    }
    return bar.toString();
  }

  private static double part(Line line, Phase phase) {
    return line.bill().getOrDefault(phase.key, 0.0);
  }

  private static double total(Line line) {
    return PHASES.stream().mapToDouble(phase -> part(line, phase)).sum();
  }

  /** The way that {@code run} takes by default. */
  private Line ourWay() {
    return find(Way.ARROW).or(() -> find(Way.PICKLE)).orElseThrow();
  }

  /** 0 if it could not be measured. */
  private double floor() {
    return find(Way.FUNCTION_ALONE).map(Line::median).orElse(0.0);
  }

  private Optional<Line> find(Way way) {
    return measured.stream().filter(line -> line.way() == way).findAny();
  }
}
