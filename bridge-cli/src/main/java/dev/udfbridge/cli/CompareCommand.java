package dev.udfbridge.cli;

import static dev.udfbridge.cli.Converters.given;

import dev.udfbridge.BridgeBuilder;
import dev.udfbridge.Mode;
import dev.udfbridge.Serializer;
import dev.udfbridge.Udf;
import dev.udfbridge.WorkerKind;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.lab.Comparison;
import dev.udfbridge.lab.Workload;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "compare",
    description = "Shows the rows in which two ways to compute a result differ, as exceptAll does.",
    footer = {
      "%nIt exits with 0 if the two results hold the same rows, else 1.",
      "%nExamples:",
      "  udf-bridge compare people.csv --udf text.py:mask --against text.py:mask_all",
      "  udf-bridge compare people.csv --udf text.py:shout --against-sql \"upper(name)\"",
      "  udf-bridge compare people.csv --udf text.py:mask --against-worker pyspark"
    })
final class CompareCommand implements Callable<Integer> {
  @Option(
      names = "--against",
      paramLabel = "FILE.py:NAME",
      description = "Another function, called with the same options.")
  @Nullable String against;

  @Option(
      names = "--against-sql",
      paramLabel = "EXPRESSION",
      description = "DuckDB's SQL: an expression, or a query over the table input.")
  @Nullable String sql;

  @Option(names = "--against-mode", paramLabel = "MODE", description = "The other side's mode.")
  @Nullable Mode mode;

  @Option(
      names = "--against-serializer",
      paramLabel = "pickle|arrow",
      description = "The other side's serializer.")
  @Nullable Serializer serializer;

  @Option(
      names = "--against-worker",
      paramLabel = "bridge|pyspark",
      description = "The other side's worker.")
  @Nullable WorkerKind worker;

  @Option(
      names = "--digits",
      paramLabel = "N",
      description = "Round floats to N significant digits first. Default: they must be exact.")
  @Nullable Integer digits;

  @Option(
      names = "--show",
      paramLabel = "N",
      description = "How many differing rows to list for each side. Default: 20.")
  @Nullable Integer show;

  @Mixin ReportOptions report = new ReportOptions();
  @Mixin JobOptions options = new JobOptions();

  @Override
  public Integer call() {
    boolean python = Stream.of(against, mode, serializer, worker).anyMatch(Objects::nonNull);
    if (python == (sql != null)) {
      throw new SetupException(
          "Name one thing to compare with: --against FILE.py:NAME, --against-serializer or --against-worker; or else --against-sql.");
    }
    Workload job = Workloads.of(options);
    Comparison comparison = sql == null ? withPython(job) : Comparison.withSql(job, sql);
    given(comparison, digits, Comparison::significantDigits);
    given(comparison, show, Comparison::examples);
    return report.publish(options, comparison::run).same() ? 0 : 1;
  }

  private Comparison withPython(Workload job) {
    FunctionOptions function = options.function;
    if (against != null && function.mode == Mode.ROW) {
      function.mode = null; // Row is the fallback, so the other's decorator and hints may speak.
    }
    String reference = against == null ? function.udf : against;
    Udf udf = given(function.toUdf(reference), mode, Udf::mode);
    Workload other = given(job.function(udf), serializer, Workload::serializer);
    other = given(other, worker, (same, kind) -> same.bridges(() -> builderFor(kind)));
    return Comparison.of(job, other)
        .labels(
            label(
                function.udf, function.serializer, worker == null ? null : options.workers.worker),
            label(reference, serializer, worker));
  }

  /** Through the options, as the kind of worker also chooses the default Python's packages. */
  private BridgeBuilder builderFor(WorkerKind kind) {
    WorkerKind own = options.workers.worker;
    options.workers.worker = kind;
    try {
      return options.workers.toBuilder();
    } finally {
      options.workers.worker = own;
    }
  }

  private static String label(String function, @Nullable Serializer how, @Nullable WorkerKind on) {
    String details =
        Stream.of(how, on == null ? null : on + " worker")
            .filter(Objects::nonNull)
            .map(part -> String.valueOf(part).toLowerCase(Locale.ROOT))
            .collect(Collectors.joining(", "));
    return details.isEmpty() ? function : function + " (" + details + ")";
  }
}
