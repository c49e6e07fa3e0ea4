package dev.udfbridge.engine.function;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.udfbridge.core.process.Workspace;
import dev.udfbridge.core.value.Cells;
import dev.udfbridge.core.vector.Allocators;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.engine.config.Settings;
import dev.udfbridge.engine.plan.Operators;
import dev.udfbridge.engine.run.Crossing;
import dev.udfbridge.engine.run.Job;
import dev.udfbridge.engine.run.Task;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.types.DataType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.arrow.memory.OutOfMemoryException;

/** Asks Python about each function once, by an ordinary task, and remembers the answer. */
public final class Catalog {
  private record Key(String module, ByteBuffer question) {}

  /** Factories can make any number of functions; forgetting one only costs asking again. */
  private static final int MAX_REMEMBERED = 10_000;

  public final Commands commands;

  private final Supplier<Job> jobs;
  private final Map<Key, Description> known = new ConcurrentHashMap<>();

  public Catalog(Settings settings, Workspace workspace, Supplier<Job> jobs) {
    this.commands = new Commands(settings, workspace);
    this.jobs = jobs;
  }

  public Description describe(UdfSpec udf) {
    Description description = known.get(key(udf));
    return description == null ? ask(udf, false) : description;
  }

  public void warmUp(UdfSpec udf) {
    ask(udf, true);
  }

  private Key key(UdfSpec udf) {
    return new Key(
        commands.launches.version(udf.module()), ByteBuffer.wrap(commands.question(udf).toBytes()));
  }

  /** The public functions that a module itself defines or registers. */
  public List<String> namesIn(ModuleSpec module) {
    UdfSpec whole = new UdfSpec(module, "the module", null);
    List<String> names = new ArrayList<>();
    answer(commands.asking(whole, commands.listing(whole)), false)
        .forEach(name -> names.add(name.asText()));
    return names;
  }

  private Description ask(UdfSpec udf, boolean everyWorker) {
    Description description =
        Description.of(answer(commands.asking(udf, commands.question(udf)), everyWorker));
    if (known.size() >= MAX_REMEMBERED) {
      known.clear();
    }
    known.put(key(udf), description);
    return description;
  }

  private JsonNode answer(Task task, boolean everyWorker) {
    Job job = jobs.get();
    BatchSource rows = Operators.emptyRows(everyWorker ? job.workers() : 1);
    JsonNode answer = null;
    try (BatchSource answers = Crossing.ofBatches(rows, new int[0], task.results(), task, job)) {
      for (Batch batch; (batch = answers.next()) != null; ) {
        answer = parse(batch);
      }
    } catch (OutOfMemoryException e) {
      throw Allocators.overLimit(e);
    }
    return Objects.requireNonNull(answer);
  }

  /** Closes {@code batch}. */
  private static JsonNode parse(Batch batch) {
    try (batch) {
      Object text = Cells.reader(batch.vector(0), DataType.Simple.STRING).getValue(0);
      JsonNode answer = new ObjectMapper().readTree((String) text);
      if (answer.has("error")) {
        throw new SetupException(answer.get("error").asText());
      }
      return answer;
    } catch (JsonProcessingException e) {
      throw new SetupException("The worker's description of a function is no JSON.", e);
    }
  }
}
