package dev.udfbridge.lab.trace;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.udfbridge.core.protocol.Reply.Progress;
import dev.udfbridge.lab.trace.Conversation.Event;
import java.util.List;

/**
 * Writes Chrome's trace events. Java's are placed where they were measured. A worker reports only
 * how long each phase took, so its phases are laid end to end before the report that told of them.
 */
final class Timeline {
  /** Tracks are numbered as threads, so they start above every process id. */
  private static final long FIRST_TRACK = 1 << 23;

  private static final List<String> PHASES =
      List.of("socket", "decode", "function", "check and encode");

  private final ObjectNode json = JsonNodeFactory.instance.objectNode();
  private final ArrayNode events = json.putArray("traceEvents");
  private final long java = ProcessHandle.current().pid();

  private Timeline() {}

  static String of(List<Conversation> tasks) {
    Timeline timeline = new Timeline();
    timeline.name("process_name", timeline.java, timeline.java, "Java");
    for (int i = 0; i < tasks.size(); i++) {
      timeline.add(tasks.get(i), FIRST_TRACK + 4L * i);
    }
    return timeline.json + "\n";
  }

  /** Takes two tracks in each process, from {@code own} on. */
  private void add(Conversation task, long own) {
    name("thread_name", java, own, "to worker " + task.worker);
    name("thread_name", java, own + 1, "from worker " + task.worker);
    instants(task.sends, own);
    instants(task.replies, own + 1);
    name("process_name", task.worker, task.worker, "Python worker");
    name("thread_name", task.worker, own + 2, "task, as Java saw it");
    name("thread_name", task.worker, own + 3, "phases: lengths measured, places laid out");
    long began = task.sends.get(0).nanos();
    long ended = task.replies.isEmpty() ? began : task.replies.get(task.replies.size() - 1).nanos();
    slice("task", task.worker, own + 2, began, ended - began);
    phases(task, own + 3, began);
  }

  private void phases(Conversation task, long track, long began) {
    long[] before = new long[PHASES.size()];
    long free = began;
    for (Event event : task.replies) {
      Progress progress = event.progress();
      if (progress == null) {
        continue;
      }
      long[] totals = {
        progress.socketNanos(),
        progress.decodeNanos(),
        progress.functionNanos(),
        progress.encodeNanos()
      };
      long busy = 0;
      for (int i = 0; i < totals.length; i++) {
        busy += totals[i] - before[i];
      }
      // Reports that Java reads together would overlap, so the later ones are pushed back.
      free = Math.max(free, event.nanos() - busy);
      for (int i = 0; i < totals.length; i++) {
        slice(PHASES.get(i), task.worker, track, free, totals[i] - before[i]);
        free += totals[i] - before[i];
      }
      before = totals;
    }
  }

  private void name(String kind, long process, long track, String name) {
    event(kind, "M", process, track).putObject("args").put("name", name);
  }

  /** Messages that were read together go a nanosecond apart, or Perfetto gives each a line. */
  private void instants(List<Event> messages, long track) {
    long nanos = -1;
    for (Event message : messages) {
      nanos = Math.max(nanos + 1, message.nanos());
      ObjectNode instant = event(message.name(), "i", java, track).put("ts", nanos / 1e3);
      if (message.bytes() > 0) {
        instant.putObject("args").put("bytes", message.bytes());
      }
    }
  }

  /** In whole microseconds, so that rounding cannot make neighbours overlap. */
  private void slice(String name, long process, long track, long start, long nanos) {
    long length = (start + nanos) / 1000 - start / 1000;
    if (length > 0) {
      event(name, "X", process, track).put("ts", start / 1000).put("dur", length);
    }
  }

  private ObjectNode event(String name, String phase, long process, long track) {
    return events
        .addObject()
        .put("name", name)
        .put("ph", phase)
        .put("pid", process)
        .put("tid", track);
  }
}
