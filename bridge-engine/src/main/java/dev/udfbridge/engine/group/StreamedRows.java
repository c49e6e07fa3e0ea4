package dev.udfbridge.engine.group;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.core.vector.BatchView;
import dev.udfbridge.core.vector.RowQueue;
import dev.udfbridge.error.InputException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;

/** Finds the groups in a stream that is already sorted, and checks that it is. Owns the stream. */
final class StreamedRows implements SortedRows {
  private record Start(long row, byte[] key) {}

  private final BatchSource input;
  private final KeyEncoder encoder;
  private final RowQueue queue;
  private final Keys encoded = new Keys();

  /** The key of the last row read, once there is one. */
  private final Keys last = new Keys();

  /** The groups that have rows in the queue. Rows count from the start of the input. */
  private final List<Start> starts = new ArrayList<>();

  private long taken;
  private boolean ended;

  /** The input's batches must be of bounded size, as the keys of a whole batch are held. */
  StreamedRows(BatchSource input, KeyEncoder encoder, BufferAllocator allocator) {
    this.input = input;
    this.encoder = encoder;
    queue = new RowQueue(input.schema(), allocator);
  }

  @Override
  public int fit(BatchLimit limit) {
    while (!ended && !queue.fills(limit)) {
      pull();
    }
    int fit = queue.fit(limit);
    // Only the row after them tells whether these rows end with their group.
    while (!ended && queue.rows() == fit) {
      pull();
    }
    return fit;
  }

  private void pull() {
    try (Batch batch = input.next()) {
      if (batch == null) {
        ended = true;
      } else if (batch.rows() > 0) {
        encoder.encode(new BatchView(batch), encoded);
        findStarts(taken + queue.rows());
        queue.add(batch);
      }
    }
  }

  private void findStarts(long firstRow) {
    note(last.count() == 0 ? 1 : encoded.compare(0, last, 0), 0, firstRow);
    for (int row = 1; row < encoded.count(); row++) {
      note(encoded.compare(row, encoded, row - 1), row, firstRow);
    }
    last.clear();
    last.add(encoded, encoded.count() - 1);
  }

  private void note(int comparedToPrevious, int row, long firstRow) {
    if (comparedToPrevious > 0) {
      starts.add(new Start(firstRow + row, encoded.toArray(row)));
    } else if (comparedToPrevious < 0) {
      throw new InputException(
          "The input was declared sorted by key, but row %d has a lower key than the row before it. Sort it ascending with NULLs first, or do not declare it sorted."
              .formatted(firstRow + row));
    }
  }

  @Override
  public long end(int group) {
    return group + 1 < starts.size() ? starts.get(group + 1).row - taken : queue.rows();
  }

  @Override
  public byte[] key(int group) {
    return starts.get(group).key;
  }

  @Override
  public Batch take(int rows) {
    int finished = 0;
    while (finished < starts.size() && end(finished) <= rows) {
      finished++;
    }
    starts.subList(0, finished).clear();
    taken += rows;
    return queue.take(rows);
  }

  @Override
  public void close() {
    ended = true;
    queue.close();
    input.close();
  }
}
