package dev.udfbridge.engine.group;

import dev.udfbridge.arrow.SpillFile;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchLimit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Sorted runs in one spill file, in the order of the input that they came from. */
final class SpilledRuns implements AutoCloseable {
  private static final int CHUNK_ROWS = 8192;
  private static final int MAX_FAN_IN = 256;

  /** A chunk being merged is rounded up by the allocator, has its keys, and overlaps the next. */
  private static final int MEMORY_PER_CHUNK_BYTE = 4;

  private record Run(List<Long> positions, long largestChunk) {}

  private final List<Field> schema;
  private final KeyEncoder encoder;
  private final SpillSettings settings;
  private final Meter meter;
  private final BufferAllocator allocator;
  private final SpillFile file;
  private final List<Run> runs = new ArrayList<>();

  SpilledRuns(
      List<Field> schema,
      KeyEncoder encoder,
      SpillSettings settings,
      Meter meter,
      BufferAllocator allocator) {
    this.schema = schema;
    this.encoder = encoder;
    this.settings = settings;
    this.meter = meter;
    this.allocator = allocator;
    file = new SpillFile(settings.folder(), schema, allocator);
  }

  /** The size of a run's batches: small enough to merge many runs at once within the budget. */
  BatchLimit chunk() {
    long budget = settings.budgetBytes();
    long floor = Math.max(1, Math.min(budget / 16, 64 << 10));
    return new BatchLimit(CHUNK_ROWS, Math.min(Math.max(budget / 512, floor), 4 << 20));
  }

  /** Writes a run, and closes each of its chunks. */
  void add(Supplier<@Nullable Batch> chunks) {
    List<Long> positions = new ArrayList<>();
    long largest = 0;
    while (true) {
      Meter.checkInterrupt();
      try (Batch chunk = chunks.get()) {
        if (chunk == null) {
          runs.add(new Run(positions, largest));
          return;
        }
        long position = file.write(chunk);
        positions.add(position);
        largest = Math.max(largest, file.size() - position);
        meter.spilled(file.size() - position);
      }
    }
  }

  /** Whether all runs can be merged at once within the budget. */
  boolean areFewEnough() {
    return mergeableFrom(0) == runs.size();
  }

  /** Merges neighbours, which keeps the sort stable, into fewer and longer runs of another file. */
  void mergeInto(SpilledRuns fewer) {
    for (int from = 0, to; from < runs.size(); from = to) {
      to = mergeableFrom(from);
      try (Merge merge = merge(runs.subList(from, to), chunk())) {
        fewer.add(merge::next);
      }
    }
  }

  /** All rows in order. The caller closes the merge before this. */
  Merge merge(BatchLimit limit) {
    return merge(runs, limit);
  }

  private Merge merge(List<Run> chosen, BatchLimit limit) {
    return new Merge(schema, chosen.stream().map(this::reader).toList(), encoder, limit, allocator);
  }

  private Supplier<@Nullable Batch> reader(Run run) {
    Iterator<Long> positions = run.positions.iterator();
    return () -> positions.hasNext() ? file.read(positions.next()) : null;
  }

  /** The end of the runs that one merge can take: two at the least, however large their rows. */
  private int mergeableFrom(int from) {
    long memory = 0;
    int to = from;
    for (; to < runs.size() && to - from < MAX_FAN_IN; to++) {
      memory += MEMORY_PER_CHUNK_BYTE * runs.get(to).largestChunk;
      if (to - from >= 2 && memory > settings.budgetBytes()) {
        break;
      }
    }
    return to;
  }

  @Override
  public void close() {
    file.close();
  }
}
