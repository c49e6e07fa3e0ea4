package dev.udfbridge.cli;

import static dev.udfbridge.cli.Converters.given;
import static java.util.Objects.requireNonNullElse;

import dev.udfbridge.Bridge;
import dev.udfbridge.Pipeline;
import dev.udfbridge.duckdb.DataFiles;
import dev.udfbridge.duckdb.ReadOptions;
import dev.udfbridge.engine.group.SpillSettings;
import dev.udfbridge.lab.Workload;
import java.nio.file.Path;
import java.util.function.Function;

/** Makes an experiment's workload from the options of {@code run}. */
final class Workloads {
  private Workloads() {}

  static Workload of(JobOptions options) {
    FunctionOptions function = options.function;
    WorkerOptions workers = options.workers;
    ReportOptions.check(workers.profile, options);
    Workload workload =
        Workload.of(
                function.toUdf(),
                reader(options.input, options.reading.toReadOptions(workers.zone.getId())))
            .bridges(workers::toBuilder)
            .step(function::toStep)
            .groupBy(function.keys.stream().map(String::strip).filter(k -> !k.isEmpty()).toList())
            .spill(
                requireNonNullElse(workers.spillBudget, SpillSettings.DEFAULT_BUDGET_BYTES),
                requireNonNullElse(
                    workers.spillFolder, Path.of(System.getProperty("java.io.tmpdir"))));
    workload = given(workload, function.result, Workload::as);
    return given(
        workload,
        function.second,
        (job, second) ->
            job.with(reader(second, options.reading.forSecondTable(workers.zone.getId()))));
  }

  private static Function<Bridge, Pipeline> reader(String input, ReadOptions reading) {
    return bridge -> bridge.from(DataFiles.read(input, reading, bridge.allocator()));
  }
}
