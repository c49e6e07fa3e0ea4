package dev.udfbridge.cli;

import static dev.udfbridge.cli.Converters.given;

import dev.udfbridge.Mode;
import dev.udfbridge.lab.Tax;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "tax",
    description =
        "Runs one job in several ways, and itemises what crossing to Python costs in each.",
    footer = {
      "%nIt uses one worker with one batch in flight, unless you say otherwise, so that each bill",
      "adds up. It exits with 1 if the ways give different results.",
      "%nExample:",
      "  udf-bridge tax people.csv --udf text.py:shout --twin text.py:shout_all \\",
      "      --sql \"upper(name)\" --html tax.html"
    })
final class TaxCommand implements Callable<Integer> {
  @Option(
      names = "--twin",
      paramLabel = "FILE.py:NAME",
      description = "A vectorised function that computes the same.")
  @Nullable String twin;

  @Option(
      names = "--twin-mode",
      paramLabel = "MODE",
      description = "Its mode. Default: from its decorator and hints; scalar in place of row.")
  @Nullable Mode twinMode;

  @Option(
      names = "--sql",
      paramLabel = "EXPRESSION",
      description = "DuckDB's SQL for the same: an expression, or a query over the table input.")
  @Nullable String sql;

  @Option(
      names = "--repeat",
      paramLabel = "N",
      description = "Timed runs of each way, after a warm-up. Default: 5.")
  @Nullable Integer repeat;

  @Option(
      names = "--sample",
      paramLabel = "N",
      description = "The rows on which one row per round trip is measured. Default: 2,000.")
  @Nullable Integer sample;

  @Mixin ReportOptions report = new ReportOptions();
  @Mixin JobOptions options = new JobOptions();

  @Override
  public Integer call() {
    Tax tax = Tax.of(Workloads.of(options)).onProgress(ReportOptions::progress);
    if (twin != null) {
      // The mode of a row function is never its twin's; that of a grouped one is.
      Mode mode = options.function.mode;
      options.function.mode = twinMode != null ? twinMode : mode == Mode.ROW ? null : mode;
      tax.twin(options.function.toUdf(twin));
    }
    given(tax, sql, Tax::sql);
    given(tax, repeat, Tax::repeats);
    given(tax, sample, Tax::sampleRows);
    given(tax, options.workers.workers, Tax::workers);
    given(tax, options.workers.inFlight, Tax::batchesInFlight);
    return report.publish(options, tax::run).resultsEqual() ? 0 : 1;
  }
}
