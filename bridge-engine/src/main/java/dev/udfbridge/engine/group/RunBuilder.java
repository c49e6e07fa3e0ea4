package dev.udfbridge.engine.group;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchView;
import dev.udfbridge.core.vector.Gather;
import dev.udfbridge.core.vector.Spans;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Collects rows in memory, numbering their keys, until they are sorted into a {@link MemoryRun}.
 */
final class RunBuilder implements AutoCloseable {
  /** A row is named by an int: its batch in the high bits, and its place there in this many. */
  static final int ROW_BITS = 16;

  private static final int MAX_BATCHES = 1 << (31 - ROW_BITS);
  private static final int MAX_ROWS = 1 << 30;
  private static final int MAX_KEYS = 1 << 26;
  private static final int MAX_KEY_BYTES = 1 << 30;

  /** About what Arrow's objects take on the heap, which tells when batches are tiny. */
  private static final int BYTES_A_VECTOR = 1024;

  private final List<Field> schema;
  private final KeyEncoder encoder;
  private final BufferAllocator allocator;
  private final Keys encoded = new Keys();
  private final List<Batch> batches = new ArrayList<>();

  /** For each batch, the number of each row's key. */
  private final List<int[]> numbers = new ArrayList<>();

  private KeyTable table = new KeyTable();
  private int rows;
  private long bytes;

  RunBuilder(List<Field> schema, KeyEncoder encoder, BufferAllocator allocator) {
    this.schema = schema;
    this.encoder = encoder;
    this.allocator = allocator;
  }

  /** Takes its own hold on a batch that has no more rows than {@link #ROW_BITS} can name. */
  void add(Batch batch) {
    Batch held = hold(batch);
    batches.add(held);
    BatchView view = new BatchView(held);
    encoder.encode(view, encoded);
    numbers.add(table.number(encoded));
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
    Keys keys = table.keys();
    long sorting = 2L * Integer.BYTES * rows + (long) KeySort.BYTES_A_KEY * keys.count();
    return bytes + table.heapBytes() + encoded.heapBytes() + sorting >= budget
        || batches.size() == MAX_BATCHES
        || rows >= MAX_ROWS
        || keys.count() >= MAX_KEYS
        || keys.size() >= MAX_KEY_BYTES;
  }

  /** Hands the rows to a run, which the caller closes, and starts again with none. */
  MemoryRun sort() {
    Keys keys = table.keys();
    table = new KeyTable();
    int[] groups = KeySort.order(keys);
    int[] next = starts(groups);
    int[] order = new int[rows];
    for (int batch = 0; batch < numbers.size(); batch++) {
      place(numbers.get(batch), batch << ROW_BITS, next, order);
    }
    int[] ends = new int[groups.length];
    Arrays.setAll(ends, group -> next[groups[group]]);
    MemoryRun run = new MemoryRun(schema, batches, order, keys, groups, ends, allocator);
    batches.clear();
    numbers.clear();
    rows = 0;
    bytes = 0;
    return run;
  }

  /** For each key's number, where its rows start once they are sorted. */
  private int[] starts(int[] groups) {
    int[] starts = new int[groups.length];
    for (int[] batch : numbers) {
      count(batch, starts);
    }
    int start = 0;
    for (int number : groups) {
      int count = starts[number];
      starts[number] = start;
      start += count;
    }
    return starts;
  }

  private static void count(int[] numbers, int[] counts) {
    for (int number : numbers) {
      counts[number]++;
    }
  }

  private static void place(int[] numbers, int first, int[] next, int[] order) {
    for (int row = 0; row < numbers.length; row++) {
      order[next[numbers[row]]++] = first + row;
    }
  }

  @Override
  public void close() {
    batches.forEach(Batch::close);
    batches.clear();
  }
}
