package dev.udfbridge.engine.group;

import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.core.vector.Rebatcher;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Groups and sorts streams of batches by key columns, in bounded memory.
 *
 * <p>A key may have any type that can be compared, in any Arrow form. NULL keys form one group, NaN
 * keys another, and -0.0 joins 0.0. Each method owns its input, even if it throws, and reads none
 * of it until the first {@code next}. Each result has a budget of its own, and throws {@link
 * CancelledException} if its thread is interrupted.
 */
public final class Grouping {
  private final SpillSettings settings;
  private final BatchLimit limit;
  private final BufferAllocator allocator;
  private final Meter meter = new Meter();

  public Grouping(SpillSettings settings, BatchLimit limit, BufferAllocator allocator) {
    this.settings = settings;
    this.limit = limit;
    this.allocator = allocator;
  }

  /**
   * The groups of input in any order. With no keys all rows are one group, and nothing spills.
   *
   * @throws SetupException if a key cannot be compared
   */
  public GroupSource group(BatchSource input, int[] keys) {
    if (keys.length == 0) {
      return sorted(input, keys);
    }
    ExternalSort sort = externalSort(input, keys);
    GroupCutter cutter = new GroupCutter(limit);
    return new Output.OfGroups(input.schema(), () -> cutter.next(sort.rows()), sort::close, meter);
  }

  /**
   * The groups of input that is sorted ascending with NULLs first. Nothing spills. At a row that is
   * out of order, the result throws {@code InputException}.
   */
  public GroupSource sorted(BatchSource input, int[] keys) {
    KeyEncoder encoder = encoder(input, keys);
    BatchSource bounded = new Rebatcher(meter.excluding(input), limit, allocator);
    SortedRows rows = new StreamedRows(bounded, encoder, allocator);
    GroupCutter cutter = new GroupCutter(limit);
    return new Output.OfGroups(input.schema(), () -> cutter.next(rows), rows::close, meter);
  }

  /** The rows ascending by key, with ties in the order of the input. */
  public BatchSource sort(BatchSource input, int[] keys) {
    if (keys.length == 0) {
      return new Rebatcher(input, limit, allocator);
    }
    ExternalSort sort = externalSort(input, keys);
    return new Output.OfBatches(input.schema(), sort::next, sort::close, meter);
  }

  /** The time spent so far in grouping itself, without that spent waiting for input. */
  public long nanos() {
    return meter.nanos();
  }

  /** The bytes written to disk so far. */
  public long spilledBytes() {
    return meter.spilledBytes();
  }

  private ExternalSort externalSort(BatchSource input, int[] keys) {
    KeyEncoder encoder = encoder(input, keys);
    return new ExternalSort(meter.excluding(input), encoder, settings, limit, meter, allocator);
  }

  private static KeyEncoder encoder(BatchSource input, int[] keys) {
    try {
      return new KeyEncoder(input.schema(), keys);
    } catch (RuntimeException e) {
      try (input) {
        throw e;
      }
    }
  }
}
