package dev.udfbridge.cli;

import dev.udfbridge.Pipeline;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "explain",
    description = "Prints the plan that run would follow, with the columns that cross to Python.")
final class ExplainCommand implements Callable<Integer> {
  @Option(
      names = "--fail-on",
      split = ",",
      paramLabel = "NODE",
      description = "Exit with 1 if the plan holds this node, such as BatchEvalPython.")
  List<String> forbidden = new ArrayList<>();

  @Mixin JobOptions options = new JobOptions();

  @Override
  public Integer call() {
    try (OpenJob job = new OpenJob(options)) {
      Pipeline pipeline = job.streamed();
      List<String> found = forbidden.stream().filter(pipeline::planHas).toList();
      System.out.print(pipeline.explain());
      found.forEach(node -> Console.say("The plan holds " + node + "."));
      return found.isEmpty() ? 0 : 1;
    }
  }
}
