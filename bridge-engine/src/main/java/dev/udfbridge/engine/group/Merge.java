package dev.udfbridge.engine.group;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.core.vector.BatchView;
import dev.udfbridge.core.vector.Gather;
import dev.udfbridge.core.vector.Spans;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Merges sorted runs into one. Of rows with equal keys, those of the earlier run come first. */
final class Merge implements BatchSource {
  /** A run's current batch, and the first row of it that is not merged yet. */
  private final class Cursor {
    final int run;
    final Keys keys = new Keys();
    Batch batch;
    BatchView view;
    int row;

    /** The first word of that row's key, which settles most comparisons. */
    long word;

    /** The batch's place among the sources of the output in the making, or -1. */
    int source = -1;

    Cursor(int run, Batch first) {
      this.run = run;
      batch = first;
      view = new BatchView(first);
    }

    void start() {
      encoder.encode(view, keys);
      row = 0;
      source = -1;
      word = keys.word(0, 0);
    }

    boolean isBefore(Cursor other) {
      if (word != other.word) {
        return Long.compareUnsigned(word, other.word) < 0;
      }
      int order = keys.compare(row, other.keys, other.row);
      return order != 0 ? order < 0 : run < other.run;
    }

    /** How many rows from here have this key, counting no further than {@code most}. */
    int equalRows(int most) {
      int count = 1;
      while (count < most
          && row + count < keys.count()
          && keys.compare(row, keys, row + count) == 0) {
        count++;
      }
      return count;
    }
  }

  private final List<Field> schema;
  private final List<Supplier<@Nullable Batch>> runs;
  private final KeyEncoder encoder;
  private final BatchLimit limit;
  private final BufferAllocator allocator;

  /** Every batch that was read and is not yet released. */
  private final Set<Batch> held = new HashSet<>();

  /** Those that are used up, but that the output in the making still needs. */
  private final List<Batch> spent = new ArrayList<>();

  private final Spans spans = new Spans();

  /** A binary heap of the runs that have rows left. */
  private final Cursor[] heap;

  private int size;
  private boolean started;

  /** Each run gives batches that are not empty and that this closes, then null. */
  Merge(
      List<Field> schema,
      List<Supplier<@Nullable Batch>> runs,
      KeyEncoder encoder,
      BatchLimit limit,
      BufferAllocator allocator) {
    this.schema = schema;
    this.runs = runs;
    this.encoder = encoder;
    this.limit = limit;
    this.allocator = allocator;
    heap = new Cursor[runs.size()];
  }

  @Override
  public List<Field> schema() {
    return schema;
  }

  @Override
  public @Nullable Batch next() {
    if (!started) {
      start();
    }
    if (size == 0) {
      return null;
    }
    Batch batch = new Gather(schema, choose(), false, allocator).copy(spans);
    for (Batch done : spent) {
      held.remove(done);
      done.close();
    }
    spent.clear();
    return batch;
  }

  private void start() {
    started = true;
    for (int run = 0; run < heap.length; run++) {
      Batch first = read(run);
      if (first != null) {
        heap[size] = new Cursor(run, first);
        heap[size++].start();
      }
    }
    for (int i = size / 2 - 1; i >= 0; i--) {
      siftDown(i);
    }
  }

  private @Nullable Batch read(int run) {
    Meter.checkInterrupt();
    Batch batch = runs.get(run).get();
    if (batch != null) {
      held.add(batch);
    }
    return batch;
  }

  /** Fills the spans with the next rows, and returns their sources. */
  private List<BatchView> choose() {
    List<BatchView> sources = new ArrayList<>();
    spans.clear();
    for (int i = 0; i < size; i++) {
      heap[i].source = -1;
    }
    long room = heap[0].view.room(limit);
    while (size > 0 && spans.rows() < limit.rows()) {
      Cursor top = heap[0];
      int length = top.equalRows(limit.rows() - spans.rows());
      long bits = top.view.bits(top.row, length);
      if (bits > room) {
        length = Math.max(top.view.fit(top.row, length, room), spans.rows() == 0 ? 1 : 0);
      }
      if (length == 0) {
        break;
      }
      if (top.source < 0) {
        top.source = sources.size();
        sources.add(top.view);
      }
      spans.add(top.source, top.row, length);
      room -= bits;
      advance(top, length);
    }
    return sources;
  }

  private void advance(Cursor top, int rows) {
    top.row += rows;
    if (top.row < top.keys.count()) {
      top.word = top.keys.word(top.row, 0);
    } else {
      spent.add(top.batch);
      Batch next = read(top.run);
      if (next == null) {
        heap[0] = heap[--size];
      } else {
        top.batch = next;
        top.view = new BatchView(next);
        top.start();
      }
    }
    siftDown(0);
  }

  private void siftDown(int at) {
    Cursor moving = heap[at];
    for (int child = 2 * at + 1; child < size; child = 2 * at + 1) {
      if (child + 1 < size && heap[child + 1].isBefore(heap[child])) {
        child++;
      }
      if (!heap[child].isBefore(moving)) {
        break;
      }
      heap[at] = heap[child];
      at = child;
    }
    heap[at] = moving;
  }

  @Override
  public void close() {
    started = true;
    size = 0;
    held.forEach(Batch::close);
    held.clear();
  }
}
