package dev.udfbridge.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "explain",
    description = "Prints the plan that run would follow, with the columns that cross to Python.")
final class ExplainCommand implements Runnable {
  @Mixin JobOptions options = new JobOptions();

  @Override
  public void run() {
    try (OpenJob job = new OpenJob(options)) {
      System.out.print(job.streamed().explain());
    }
  }
}
