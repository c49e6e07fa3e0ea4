package dev.udfbridge.engine.group;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchView;
import dev.udfbridge.core.vector.Gather;
import dev.udfbridge.core.vector.Spans;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * A counting sort of rows by the rank of their key, in two steps that each stay in the cache.
 *
 * <p>Taking rows straight from the input in sorted order would miss the cache on every value. So
 * each stretch of the input is first copied into a block in which close ranks, those of one bucket,
 * lie together. The sorted order then passes through every block from its start to its end.
 */
final class Placement implements AutoCloseable {
  private static final int BUCKET_BITS = 8;

  /** Consecutive batches, with the number of each row's key. */
  record Stretch(List<BatchView> batches, List<int[]> numbers) {}

  private record Block(Batch rows, int[] ranks) {}

  private record Scratch(Spans spans, int[] names) {}

  private final List<Field> schema;
  private final BufferAllocator allocator;
  private final int[] rankOfNumber;

  /** A rank's bucket is the rank without this many low bits. */
  private final int shift;

  private final List<Batch> blocks = new ArrayList<>();

  /** For each block, the rank of each row. */
  private final List<int[]> ranks = new ArrayList<>();

  private final Queue<Scratch> spare = new ConcurrentLinkedQueue<>();
  private int rows;

  private final Keys keys;
  private final int[] groups;

  /** Sorts these keys. */
  Placement(List<Field> schema, Keys keys, BufferAllocator allocator) {
    this.schema = schema;
    this.keys = keys;
    this.allocator = allocator;
    groups = KeySort.order(keys);
    rankOfNumber = new int[groups.length];
    for (int rank = 0; rank < groups.length; rank++) {
      rankOfNumber[groups[rank]] = rank;
    }
    shift = Math.max(0, Integer.SIZE - Integer.numberOfLeadingZeros(groups.length) - BUCKET_BITS);
  }

  /**
   * Copies the next stretches of the input into a block each. Borrows the batches, and overwrites
   * the numbers of their rows' keys. A stretch has no more rows than a row's name allows.
   */
  void add(List<Stretch> stretches) {
    @Nullable Block[] made = new Block[stretches.size()];
    try {
      Cores.each(made.length, i -> made[i] = block(stretches.get(i)));
    } finally {
      for (Block block : made) {
        if (block != null) {
          blocks.add(block.rows);
          ranks.add(block.ranks);
          rows += block.ranks.length;
        }
      }
    }
  }

  private Block block(Stretch stretch) {
    int[] next = new int[1 << BUCKET_BITS];
    stretch.numbers.forEach(batch -> rankAndCount(batch, next));
    int[] blockRanks = new int[countsToStarts(next)];
    Scratch scratch = spare.poll();
    if (scratch == null || scratch.names.length < blockRanks.length) {
      scratch = new Scratch(new Spans(), new int[blockRanks.length]);
    }
    for (int batch = 0; batch < stretch.numbers.size(); batch++) {
      distribute(
          stretch.numbers.get(batch), batch << Spans.ROW_BITS, next, scratch.names, blockRanks);
    }
    scratch.spans.clear();
    scratch.spans.addRows(scratch.names, 0, blockRanks.length);
    Batch copied = new Gather(schema, stretch.batches, false, allocator).copy(scratch.spans);
    spare.add(scratch);
    return new Block(copied, blockRanks);
  }

  private void rankAndCount(int[] numbers, int[] counts) {
    for (int row = 0; row < numbers.length; row++) {
      int rank = rankOfNumber[numbers[row]];
      numbers[row] = rank;
      counts[rank >>> shift]++;
    }
  }

  private void distribute(
      int[] rowRanks, int firstName, int[] next, int[] names, int[] blockRanks) {
    for (int row = 0; row < rowRanks.length; row++) {
      int at = next[rowRanks[row] >>> shift]++;
      names[at] = firstName + row;
      blockRanks[at] = rowRanks[row];
    }
  }

  /** Hands the blocks to a run, which the caller closes. */
  MemoryRun finish() {
    int[] next = new int[groups.length];
    ranks.forEach(block -> count(block, next));
    countsToStarts(next);
    int[] order = new int[rows];
    int[] placed = new int[blocks.size()];
    for (int first = 0; first < groups.length; first += 1 << shift) {
      for (int block = 0; block < placed.length; block++) {
        placed[block] = place(block, placed[block], first + (1 << shift), next, order);
      }
    }
    // Each rank's next place is now where its group ends.
    MemoryRun run = new MemoryRun(schema, blocks, order, keys, groups, next, allocator);
    blocks.clear();
    return run;
  }

  /** Places a block's rows from {@code row} for as long as they rank below {@code bound}. */
  private int place(int block, int row, int bound, int[] next, int[] order) {
    int[] blockRanks = ranks.get(block);
    for (; row < blockRanks.length && blockRanks[row] < bound; row++) {
      order[next[blockRanks[row]]++] = (block << Spans.ROW_BITS) + row;
    }
    return row;
  }

  /** By runs, as adding to one counter row after row waits on memory each time. */
  private static void count(int[] ranks, int[] counts) {
    int start = 0;
    for (int row = 1; row <= ranks.length; row++) {
      if (row == ranks.length || ranks[row] != ranks[start]) {
        counts[ranks[start]] += row - start;
        start = row;
      }
    }
  }

  /** Returns the total. */
  private static int countsToStarts(int[] counts) {
    int start = 0;
    for (int i = 0; i < counts.length; i++) {
      int count = counts[i];
      counts[i] = start;
      start += count;
    }
    return start;
  }

  @Override
  public void close() {
    blocks.forEach(Batch::close);
  }
}
