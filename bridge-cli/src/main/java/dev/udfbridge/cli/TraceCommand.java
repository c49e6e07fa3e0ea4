package dev.udfbridge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.udfbridge.Pipeline;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.StorageException;
import dev.udfbridge.lab.trace.Trace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "trace",
    description = "Shows the messages between Java and Python field by field, or their timeline.",
    footer = {
      "%nExamples:",
      "  udf-bridge trace people.csv --udf text.py:mask_email --serializer pickle",
      "  udf-bridge trace people.csv --udf text.py:mask_email --timeline timeline.json"
    })
final class TraceCommand implements Runnable {
  private static final long FEW_ROWS = 3;
  private static final int MESSAGES = 20;

  @Option(
      names = "--timeline",
      paramLabel = "FILE",
      description =
          "Run the whole input, and write a timeline that Perfetto opens. Without it, the job is"
              + " the first 3 rows on one worker, unless --limit and --workers say otherwise.")
  @Nullable Path timeline;

  @Option(
      names = "--messages",
      paramLabel = "N",
      description = "How many messages to show in each direction. Default: 20; 0 with --timeline.")
  @Nullable Integer messages;

  @Mixin JobOptions options = new JobOptions();

  @Override
  public void run() {
    prepare();
    try (OpenJob job = new OpenJob(options);
        Trace trace = new Trace()) {
      Pipeline pipeline = job.streamed();
      try {
        pipeline.onWire(trace).count();
      } catch (CancelledException | SetupException e) {
        throw e;
      } catch (BridgeException e) {
        report(trace, job);
        throw e;
      }
      report(trace, job);
    }
  }

  private void prepare() {
    if (messages != null && messages < 0) {
      throw new SetupException("--messages must be at least 0, not " + messages + ".");
    } else if (timeline == null) {
      options.reading.limit = options.reading.limit == null ? FEW_ROWS : options.reading.limit;
      options.workers.workers = options.workers.workers == null ? 1 : options.workers.workers;
    }
    ReportOptions.check(timeline, options);
  }

  private void report(Trace trace, OpenJob job) {
    int most = messages != null ? messages : timeline == null ? MESSAGES : 0;
    if (most > 0) {
      System.out.writeBytes(trace.messages(job.bridge, most).getBytes(UTF_8));
      System.out.flush();
    }
    if (timeline != null) {
      try {
        Files.writeString(timeline, trace.timeline());
      } catch (IOException e) {
        throw new StorageException("Cannot write the timeline: " + e + ". Choose another file.", e);
      }
      Console.say("Wrote " + timeline + ". Open it in Perfetto, at https://ui.perfetto.dev.");
    }
  }
}
