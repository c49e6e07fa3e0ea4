package dev.udfbridge.cli;

import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Parameters;

/** The input and options of {@code run}, which the other commands share. */
final class JobOptions {
  @Parameters(
      index = "0",
      paramLabel = "INPUT",
      description = "A CSV, TSV, JSON Lines, Parquet or Arrow file, or a glob or folder of them.")
  String input = "";

  @ArgGroup(exclusive = false, multiplicity = "1", heading = "%nThe function:%n", order = 10)
  FunctionOptions function = new FunctionOptions();

  @ArgGroup(validate = false, heading = "%nThe workers:%n", order = 20)
  WorkerOptions workers = new WorkerOptions();

  @ArgGroup(validate = false, heading = "%nReading the input:%n", order = 30)
  InputOptions reading = new InputOptions();
}
