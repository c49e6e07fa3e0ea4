package dev.udfbridge.engine.group;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.core.vector.RowQueue;
import dev.udfbridge.core.vector.Spans;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** A stable sort of a stream by key: in memory within the budget, and by merging runs past it. */
final class ExternalSort implements AutoCloseable {
  private final BatchSource input;
  private final List<Field> schema;
  private final KeyEncoder encoder;
  private final SpillSettings settings;
  private final BatchLimit limit;
  private final Meter meter;
  private final BufferAllocator allocator;

  private @Nullable SpilledRuns spilled;
  private @Nullable Merge merge;
  private @Nullable SortedRows rows;

  /** Owns the input, and reads none of it yet. */
  ExternalSort(
      BatchSource input,
      KeyEncoder encoder,
      SpillSettings settings,
      BatchLimit limit,
      Meter meter,
      BufferAllocator allocator) {
    this.input = input;
    this.schema = input.schema();
    this.encoder = encoder;
    this.settings = settings;
    this.limit = limit;
    this.meter = meter;
    this.allocator = allocator;
  }

  /** Lends the sorted rows with their groups. The first call reads all the input. */
  SortedRows rows() {
    if (rows == null && merge == null) {
      sort(true);
    }
    if (rows == null) {
      rows = new StreamedRows(Objects.requireNonNull(merge), encoder, allocator);
    }
    return rows;
  }

  /**
   * The next sorted rows, for a caller that has no use for groups and never calls {@link #rows}.
   */
  @Nullable Batch next() {
    if (rows == null && merge == null) {
      sort(false);
    }
    return merge != null ? merge.next() : rows().next(limit);
  }

  private void sort(boolean inGroups) {
    try (RunBuilder builder = new RunBuilder(schema, new Numbering(encoder, inGroups), allocator)) {
      read(builder);
      // What the input holds, such as workers, is better released before the long part.
      input.close();
      if (spilled == null) {
        rows = builder.sort();
        return;
      }
      spill(builder);
    }
    merge = fewRuns().merge(limit);
  }

  private void read(RunBuilder builder) {
    // Input comes in parts, so that one large batch cannot carry a run far past the budget.
    long partBytes = Math.max(1, settings.budgetBytes() / 8);
    BatchLimit part = new BatchLimit(1 << Spans.ROW_BITS, partBytes);
    try (RowQueue queue = new RowQueue(schema, allocator)) {
      while (pull(queue)) {
        while (queue.rows() > 0) {
          if (!builder.isEmpty() && builder.isFull(settings.budgetBytes())) {
            spill(builder);
          }
          try (Batch batch = queue.take(queue.fit(part))) {
            builder.add(batch);
          }
          Meter.checkInterrupt();
        }
      }
    }
  }

  private boolean pull(RowQueue queue) {
    try (Batch batch = input.next()) {
      if (batch != null) {
        queue.add(batch);
      }
      return batch != null;
    }
  }

  private void spill(RunBuilder builder) {
    if (spilled == null) {
      spilled = newRuns();
    }
    BatchLimit chunk = spilled.chunk();
    try (MemoryRun run = builder.sort()) {
      spilled.add(() -> run.next(chunk));
    }
  }

  private SpilledRuns fewRuns() {
    SpilledRuns runs = Objects.requireNonNull(spilled);
    while (!runs.areFewEnough()) {
      SpilledRuns fewer = newRuns();
      spilled = fewer;
      try (SpilledRuns many = runs) {
        many.mergeInto(fewer);
      }
      runs = fewer;
    }
    return runs;
  }

  private SpilledRuns newRuns() {
    return new SpilledRuns(schema, encoder, settings, meter, allocator);
  }

  @Override
  public void close() {
    try (BatchSource source = input;
        SpilledRuns runs = spilled;
        Merge merging = merge;
        SortedRows sorted = rows) {
      spilled = null;
      merge = null;
      rows = null;
    }
  }
}
