package dev.udfbridge.engine.run;

import dev.udfbridge.core.process.Launch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.engine.run.Crossing.Holds;
import dev.udfbridge.engine.run.EvalType.Trait;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Opens a bridge's crossings so that they survive memory kills, if it has opted in, and remembers
 * the batch sizes that fitted. Thread-safe.
 */
public final class Recovery {
  private record Key(Launch launch, EvalType type, List<String> functions) {}

  private final boolean enabled;
  private final Map<Key, Integer> fittingRows = new ConcurrentHashMap<>();

  public Recovery(boolean enabled) {
    this.enabled = enabled;
  }

  /** As {@link Crossing#ofBatches}. A function that keeps state between batches is not retried. */
  public BatchSource ofBatches(
      BatchSource input, int[] columns, List<Field> schema, Task task, Job job) {
    boolean stateless = !task.type().has(Trait.PULLS) && !task.type().has(Trait.TABLE);
    return enabled && stateless
        ? retrying(new BatchReplay(input, columns, schema, task, job), schema, task, job)
        : Crossing.ofBatches(input, columns, schema, task, job);
  }

  /** As {@link Crossing#ofGroups}. */
  public BatchSource ofGroups(
      List<GroupedInput> inputs, Holds holds, List<Field> schema, Task task, Job job) {
    return enabled
        ? retrying(new GroupReplay(inputs, holds, schema, task, job), schema, task, job)
        : Crossing.ofGroups(inputs, holds, schema, task, job);
  }

  private BatchSource retrying(Replay replay, List<Field> schema, Task task, Job job) {
    Key key = new Key(task.launch(), task.type(), task.functions());
    int rows = fittingRows.getOrDefault(key, task.limit().rows());
    return new Retries(
        replay,
        new Shelf(schema, job),
        job,
        rows,
        fitted -> fittingRows.merge(key, fitted, Math::min));
  }
}
