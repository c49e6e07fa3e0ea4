package dev.udfbridge.engine.run;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.udfbridge.core.memory.Obituary;
import dev.udfbridge.core.memory.Overrun;
import dev.udfbridge.core.memory.Work;
import dev.udfbridge.core.pool.Autopsy;
import dev.udfbridge.core.pool.Worker;
import dev.udfbridge.core.protocol.Reply;
import dev.udfbridge.engine.run.EvalType.Trait;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.FunctionException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.Site;
import dev.udfbridge.error.ValueException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns a worker's error, or its death, into an exception that names the rows or the group. */
record Failures(Task task, Worker worker, Ledger ledger, MemoryGate gate, Meter meter) {
  private static final Pattern RAISED =
      Pattern.compile("^(?:\\w++\\.)*+([A-Z]\\w*+)(?::|$)", Pattern.MULTILINE);

  private static final Pattern OUT_OF_SPACE =
      Pattern.compile("MemoryError|allocate|bad_alloc|failed to map|start new thread");

  /** For the error of a worker that lives on. */
  BridgeException reported(Reply.Failure failure) {
    JsonNode detail = parse(failure.detail());
    Site site = task.site(detail.path("function").asInt(-1));
    site = ledger.atRows(site, detail.path("row").asLong(), detail.path("rows").asLong());
    site = ledger.inGroup(site, worker.process().group());
    String text = failure.traceback();
    String hint = worker.gauge().limits().addressSpaceHint();
    if (!hint.isEmpty() && OUT_OF_SPACE.matcher(text).find()) {
      text = text.stripTrailing() + hint;
    }
    return switch (detail.path("kind").asText()) {
      case "setup" -> new SetupException(site + " to start:\n" + text.strip());
      case "value" -> new ValueException(site, text);
      default ->
          new FunctionException(
              site, detail.path("type").asText(lastRaised(failure.traceback())), text);
    };
  }

  /**
   * For a worker that has died or been killed.
   *
   * @param ready whether it had loaded its functions
   * @param consumed how much of its input it had finished with
   * @param working whether it had been sent more than that
   */
  BridgeException death(boolean ready, long consumed, boolean working) {
    boolean traceable = ready && !task.stock();
    Site site = task.site(-1);
    Overrun overrun = Autopsy.overrun(worker);
    if (overrun == null) {
      Site rows = ledger.afterByte(site, consumed);
      return Autopsy.of(worker, traceable ? ledger.inGroup(rows, worker.process().group()) : site);
    }
    meter.memoryKills++;
    Suspect suspect = new Suspect(site, Work.nothing(!ready));
    if (traceable) {
      suspect =
          task.type().has(Trait.GROUPS)
              ? Suspect.group(site, ledger, overrun, gate)
              : Suspect.batch(site, ledger, gate.suspect(overrun, consumed, working), gate);
    }
    return new Obituary(worker.gauge(), overrun, suspect.work()).toException(suspect.site());
  }

  /** The stock worker sends only text, which ends with the exception. */
  private static String lastRaised(String traceback) {
    int lastFrame = Math.max(0, traceback.lastIndexOf("\n  File "));
    Matcher matcher = RAISED.matcher(traceback);
    return matcher.find(lastFrame) ? matcher.group(1) : "an exception";
  }

  private static JsonNode parse(@Nullable String detail) {
    try {
      return detail == null ? MissingNode.getInstance() : new ObjectMapper().readTree(detail);
    } catch (JsonProcessingException e) {
      return MissingNode.getInstance(); // The traceback alone still says what happened.
    }
  }
}
