package dev.udfbridge.engine.run;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.udfbridge.core.pool.Worker;
import dev.udfbridge.core.protocol.Reply;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.FunctionException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.Site;
import dev.udfbridge.error.ValueException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the error that a living worker reported into an exception. */
final class Failures {
  private static final Pattern RAISED =
      Pattern.compile("^(?:\\w++\\.)*+([A-Z]\\w*+)(?::|$)", Pattern.MULTILINE);

  private static final Pattern OUT_OF_SPACE =
      Pattern.compile("MemoryError|allocate|bad_alloc|failed to map|start new thread");

  private Failures() {}

  static BridgeException of(Reply.Failure failure, Task task, Ledger ledger, Worker worker) {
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
