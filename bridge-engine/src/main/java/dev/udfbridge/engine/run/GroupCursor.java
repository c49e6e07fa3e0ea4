package dev.udfbridge.engine.run;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.Gather;
import dev.udfbridge.core.vector.Spans;
import dev.udfbridge.engine.group.Groups;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** A position among the groups of one input. */
final class GroupCursor implements AutoCloseable {
  final Outbound outbound;

  private final GroupedInput input;
  private final List<Field> keySchema;
  private final Job job;
  private @Nullable Groups groups;
  private int index;
  private boolean exhausted;

  GroupCursor(GroupedInput input, Task task, Job job) {
    this.input = input;
    this.job = job;
    this.outbound = new Outbound(input.source().schema(), input.columns(), task, job);
    this.keySchema = ArrowFields.select(input.source().schema(), input.keys());
  }

  List<Field> schema() {
    return input.source().schema();
  }

  List<Field> keySchema() {
    return keySchema;
  }

  /** Reads on if every group at hand has been passed. Rows lent before this are then gone. */
  void refill() {
    if (needsRefill()) {
      release();
      groups = input.source().next();
      exhausted = groups == null;
      index = 0;
    }
  }

  boolean needsRefill() {
    return !exhausted && (groups == null || index == groups.ends().length);
  }

  /** The encoded key of the group at hand, or null at the end of the input. */
  byte @Nullable [] key() {
    return groups == null ? null : groups.keys()[index];
  }

  /** Whether the group at hand goes on in the next batch. */
  boolean isOpen() {
    return groups != null && groups.open();
  }

  /** The first row of the group at hand. */
  int start() {
    return groups == null || index == 0 ? 0 : groups.ends()[index - 1];
  }

  /** Passes the group at hand, and gives its number of rows. */
  int pass() {
    int start = start();
    return Objects.requireNonNull(groups).ends()[index++] - start;
  }

  /** Rows of the batch at hand, which the caller closes. */
  Batch rows(int start, int length) {
    return groups == null || length == 0
        ? Gather.empty(schema(), job.allocator())
        : Gather.slice(schema(), groups.rows(), start, length, job.allocator());
  }

  /** Adds the keys at {@code firstRows} of {@code rows} as those of {@code groupNumbers}. */
  void addKeys(Batch rows, Spans firstRows, int[] groupNumbers, GroupKeys keys) {
    try (Batch columns = rows.select(input.keys())) {
      keys.add(keySchema, columns, firstRows, groupNumbers);
    }
  }

  private void release() {
    if (groups != null) {
      groups.close();
      groups = null;
    }
  }

  @Override
  public void close() {
    release();
    input.source().close();
  }
}
