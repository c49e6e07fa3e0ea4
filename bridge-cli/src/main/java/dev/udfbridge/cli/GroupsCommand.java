package dev.udfbridge.cli;

import static dev.udfbridge.cli.Converters.given;

import dev.udfbridge.lab.GroupSurvey;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "groups",
    description =
        "Lists the largest groups with the worker memory that each would need, without calling the"
            + " function.",
    footer = {
      "%nExample:",
      "  udf-bridge groups orders.parquet --udf models.py:fit --group-by customer --memory-cap 1g"
    })
final class GroupsCommand implements Runnable {
  @Option(names = "--top", paramLabel = "N", description = "How many groups to list. Default: 10.")
  @Nullable Integer top;

  @Mixin ReportOptions report = new ReportOptions();
  @Mixin JobOptions options = new JobOptions();

  @Override
  public void run() {

    GroupSurvey survey = GroupSurvey.of(Workloads.of(options));
    given(survey, top, GroupSurvey::top);
    given(survey, options.workers.memory.cap, GroupSurvey::memoryCap);
    report.publish(options, survey::run);
  }
}
