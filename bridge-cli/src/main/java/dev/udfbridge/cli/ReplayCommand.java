package dev.udfbridge.cli;

import dev.udfbridge.error.SetupException;
import dev.udfbridge.lab.replay.Replay;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "replay",
    description =
        "Runs a job on one worker, and saves the batch or group that it fails on with a script"
            + " that reruns it in plain Python.",
    footer = {
      "%nExample:",
      "  udf-bridge replay orders.parquet --udf prices.py:margin --save failed --bisect",
      "  python failed/replay.py --pdb"
    })
final class ReplayCommand implements Callable<Integer> {
  /** A trial starts Python and loads the function, which --timeout does not count. */
  private static final Duration START_UP = Duration.ofSeconds(5);

  @Option(
      names = "--save",
      paramLabel = "FOLDER",
      description = "A new folder for the batch and the script. Default: replay.")
  Path folder = Path.of("replay");

  @Option(
      names = "--bisect",
      description = "Call the function again on halves of the batch, to find the guilty row.")
  boolean bisect;

  @Mixin JobOptions options = new JobOptions();

  @Override
  public Integer call() {
    if (options.workers.workers != null && options.workers.workers != 1) {
      throw new SetupException("replay follows one worker. Leave out --workers.");
    }
    options.workers.workers = 1;
    Optional<Replay> saved;
    try (OpenJob job = new OpenJob(options)) {
      saved = Replay.of(job.bridge, job.streamed(), folder, code());
    }
    if (saved.isEmpty()) {
      Console.say("The job did not fail, so nothing was saved.");
      return 0;
    }
    Replay replay = saved.get();
    Console.say("Error: " + replay.failure().getMessage());
    Console.say(
        "%nSaved its input. To debug it:%n  %s %s --pdb"
            .formatted(quoted(replay.python()), quoted(replay.script().toString())));
    if (bisect) {
      Duration timeout = options.workers.timeout;
      Console.say("\n" + replay.bisect(timeout == null ? null : timeout.plus(START_UP)));
    }
    return replay.failure().exitStatus();
  }

  private List<Path> code() {
    String reference = options.function.udf;
    Path file = Path.of(reference.substring(0, Math.max(0, reference.lastIndexOf(':'))));
    return Files.isRegularFile(file) ? List.of(file) : List.of();
  }

  private static String quoted(String word) {
    return word.matches("[\\w./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
