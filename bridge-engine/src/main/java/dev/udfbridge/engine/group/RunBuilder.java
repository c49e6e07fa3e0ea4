package dev.udfbridge.engine.group;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchView;
import dev.udfbridge.core.vector.Gather;
import dev.udfbridge.core.vector.Spans;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Collects rows in memory, numbering their keys, until they are sorted into a {@link MemoryRun}.
 */
final class RunBuilder implements AutoCloseable {
  private static final int MAX_BATCHES = 1 << (31 - Spans.ROW_BITS);
  private static final int MAX_ROWS = 1 << 30;
  private static final int MAX_KEYS = 1 << 26;
  private static final int MAX_KEY_BYTES = 1 << 30;

  /** The input is reordered in stretches that the cache holds. */
  private static final int STRETCH_BYTES = 512 << 10;

  private static final int WAVE_BYTES = 4 << 20;
  private static final int WAVE_BATCHES = 64;

  /** About what Arrow's objects take on the heap, which tells when batches are tiny. */
  private static final int BYTES_A_VECTOR = 1024;

  private final List<Field> schema;
  private final Numbering numbering;
  private final BufferAllocator allocator;
  private final List<Batch> batches = new ArrayList<>();

  /** For each batch, the number of each row's key. */
  private final List<int[]> numbers = new ArrayList<>();

  /** The last batches, whose keys have no numbers yet. */
  private final List<BatchView> waiting = new ArrayList<>();

  private long waitingBytes;
  private int rows;
  private long bytes;

  RunBuilder(List<Field> schema, Numbering numbering, BufferAllocator allocator) {
    this.schema = schema;
    this.numbering = numbering;
    this.allocator = allocator;
  }

  /** Takes its own hold on a batch that has no more rows than {@link Spans#ROW_BITS} can name. */
  void add(Batch batch) {
    Batch held = hold(batch);
    batches.add(held);
    BatchView view = new BatchView(held);
    waiting.add(view);
    waitingBytes += view.bits(0, view.rows()) / 8;
    rows += held.rows();
    bytes += view.pinnedBytes() + (long) BYTES_A_VECTOR * held.width();
  }

  /** A part of a much larger allocation is copied, or it would keep all of that from release. */
  private Batch hold(Batch batch) {
    BatchView view = new BatchView(batch);
    long size = view.bits(0, view.rows()) / 8;
    // Arrow rounds allocations up to a power of two, so twice the size is usual.
    if (view.pinnedBytes() <= 2 * size + 64L * batch.width()) {
      return batch.share();
    }
    Spans all = new Spans();
    all.add(0, 0, batch.rows());
    return new Gather(schema, List.of(view), false, allocator).copy(all);
  }

  boolean isEmpty() {
    return rows == 0;
  }

  /** Whether the rows, the tables and what sorting will need have reached the budget. */
  boolean isFull(long budget) {
    // Keys are numbered several batches at a time: too few to carry the run far past the budget.
    if (waitingBytes >= Math.min(budget / 64, WAVE_BYTES) || waiting.size() >= WAVE_BATCHES) {
      numberWaiting();
    }
    Keys keys = numbering.keys();
    long sorting = 2L * Integer.BYTES * rows + (long) KeySort.BYTES_A_KEY * keys.count();
    return bytes + numbering.heapBytes() + sorting >= budget
        || batches.size() == MAX_BATCHES
        || rows >= MAX_ROWS
        || keys.count() >= MAX_KEYS
        || keys.size() >= MAX_KEY_BYTES;
  }

  private void numberWaiting() {
    numbers.addAll(numbering.number(waiting));
    waiting.clear();
    waitingBytes = 0;
  }

  /** Hands the rows to a run, which the caller closes, and starts again with none. */
  MemoryRun sort() {
    numberWaiting();
    Keys keys = numbering.takeKeys();
    // Stretches are in memory twice while they are copied, so each wave is a small part of the run.
    int waveBatches = batches.size() / 8;
    long stretchBits = 8 * Math.min(STRETCH_BYTES, bytes / 8);
    try (Placement placement = new Placement(schema, keys, allocator)) {
      while (!batches.isEmpty()) {
        List<Placement.Stretch> wave = new ArrayList<>();
        int taken = 0;
        do {
          List<BatchView> stretch = stretch(taken, stretchBits);
          wave.add(new Placement.Stretch(stretch, numbers.subList(taken, taken + stretch.size())));
          taken += stretch.size();
        } while (taken < Math.min(batches.size(), waveBatches));
        placement.add(wave);
        release(taken);
      }
      rows = 0;
      bytes = 0;
      return placement.finish();
    }
  }

  /** The batch at {@code first}, and as many after it as make one block with it. */
  private List<BatchView> stretch(int first, long mostBits) {
    List<BatchView> stretch = new ArrayList<>();
    long bits = 0;
    int count = 0;
    for (Batch batch : batches.subList(first, batches.size())) {
      BatchView view = new BatchView(batch);
      bits += view.bits(0, view.rows());
      count += view.rows();
      if (!stretch.isEmpty() && (bits > mostBits || count > 1 << Spans.ROW_BITS)) {
        break;
      }
      stretch.add(view);
    }
    return stretch;
  }

  private void release(int count) {
    batches.subList(0, count).forEach(Batch::close);
    batches.subList(0, count).clear();
    numbers.subList(0, Math.min(count, numbers.size())).clear();
  }

  @Override
  public void close() {
    release(batches.size());
  }
}
