package dev.udfbridge.lab.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.udfbridge.Bridge;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Serializer;
import dev.udfbridge.Udf;
import dev.udfbridge.WireListener;
import dev.udfbridge.core.protocol.Marker;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Records what passes between Java and the workers, for {@link dev.udfbridge.Pipeline#onWire}.
 *
 * <pre>{@code
 * try (Trace trace = new Trace()) {
 *   pipeline.onWire(trace).count();
 *   System.out.print(trace.messages(bridge, 20));
 *   Files.writeString(Path.of("timeline.json"), trace.timeline());
 * }
 * }</pre>
 */
public final class Trace implements WireListener, AutoCloseable {
  private final long began = System.nanoTime();
  private final List<Conversation> tasks = new ArrayList<>();
  private final Map<Long, Conversation> latest = new HashMap<>();

  @Override
  public synchronized void bytes(long worker, boolean toWorker, byte[] bytes) {
    long now = System.nanoTime() - began;
    if (toWorker && bytes.length >= 4 && ByteBuffer.wrap(bytes).getInt() == Marker.INIT) {
      tasks.add(new Conversation(worker));
      latest.put(worker, tasks.get(tasks.size() - 1));
    }
    Conversation task = latest.get(worker);
    if (task != null) {
      task.add(toWorker, bytes, now);
    }
  }

  /**
   * Each task's messages in order of time, with the bytes and meaning of every field. They are
   * taken apart in Python, on a worker of {@code bridge}.
   *
   * @param most how many messages to show in each direction, of those in its first 4 MiB
   */
  public String messages(Bridge bridge, int most) {
    Udf annotate =
        PythonModule.source(script())
            .udf("annotate")
            .returns("string")
            .serializer(Serializer.PICKLE);
    return String.join(
        "\n",
        bridge
            .fromRows(
                "title string, sent binary, received binary, sent_log string, received_log string, most int",
                rows(most))
            .withColumn("text", annotate)
            .select("title", "text")
            .toList(Explained.class)
            .stream()
            .map(task -> task.title + "\n\n" + task.text)
            .toList());
  }

  record Explained(String title, String text) {}

  private synchronized List<List<Object>> rows(int most) {
    return tasks.stream()
        .map(
            task ->
                List.<Object>of(
                    "Worker %d. Each field has its offset, its first bytes and its meaning."
                        .formatted(task.worker),
                    task.sent.kept(),
                    task.received.kept(),
                    task.sent.log(),
                    task.received.log(),
                    most))
        .toList();
  }

  /** Both processes over time, in Chrome's trace-event JSON, which Perfetto opens. */
  public synchronized String timeline() {
    return Timeline.of(tasks);
  }

  private static String script() {
    try (InputStream source = Trace.class.getResourceAsStream("annotate.py")) {
      return new String(Objects.requireNonNull(source).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Releases the bytes of any reply that was cut short. What was recorded stays. */
  @Override
  public synchronized void close() {
    tasks.forEach(Conversation::close);
  }
}
