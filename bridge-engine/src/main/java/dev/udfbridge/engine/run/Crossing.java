package dev.udfbridge.engine.run;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.engine.run.EvalType.Trait;
import java.util.ArrayDeque;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * The one loop that serves every mode, on the caller's thread: send parcels to whichever worker has
 * room, and give their results back in input order.
 *
 * <p>Nothing moves unless the caller asks for a batch, so a slow sink slows the source. A function
 * may read ahead without bound and still cannot deadlock: when nothing else can move, the worker
 * that owes the oldest result is fed past its window.
 */
public final class Crossing implements BatchSource {
  /** What goes beside the results of grouped input. */
  public enum Holds {
    NOTHING,
    KEYS,
    ROWS
  }

  private record Owed(Parcel parcel, Lane lane) {}

  /** After a read this slow, results that are ready go out before the next read. */
  private static final long SLOW_SOURCE_NANOS = 100_000_000;

  private final List<Field> schema;
  private final Feed feed;
  private final Alignment alignment;
  private final Lanes lanes;
  private final boolean ordered;
  private final boolean lockstep;
  private final ArrayDeque<Owed> owed = new ArrayDeque<>();
  private @Nullable Parcel unsent;
  private @Nullable Lane inGroup;
  private long answered;
  private boolean inputEnded;
  private boolean closed;

  private Crossing(List<Field> schema, Feed feed, Alignment alignment, Task task, Job job) {
    this.schema = schema;
    this.feed = feed;
    this.alignment = alignment;
    this.lanes = new Lanes(task, feed, job);
    this.ordered = !(task.stock() && task.type().has(Trait.UNMATCHED));
    this.lockstep = job.workers() == 1 && job.flow().inFlight() == 1;
    try {
      lanes.reserve();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Reserves a worker and takes ownership of {@code input}, whose {@code columns} cross. */
  public static Crossing ofBatches(
      BatchSource input, int[] columns, List<Field> schema, Task task, Job job) {
    return ofBatches(input, 0, columns, schema, task, job);
  }

  /** For input whose first row failures should call {@code firstRow}. */
  static Crossing ofBatches(
      BatchSource input, long firstRow, int[] columns, List<Field> schema, Task task, Job job) {
    Alignment alignment =
        task.type().has(Trait.LATERAL)
            ? new Alignment.Lateral(input.schema(), task, job)
            : plainAlignment(task);
    return new Crossing(
        schema, new BatchFeed(input, firstRow, columns, task, job), alignment, task, job);
  }

  /** Reserves a worker and takes ownership of {@code inputs}. */
  public static Crossing ofGroups(
      List<GroupedInput> inputs, Holds holds, List<Field> schema, Task task, Job job) {
    Feed feed = new GroupFeed(inputs, holds, task, job);
    return new Crossing(schema, feed, plainAlignment(task), task, job);
  }

  private static Alignment plainAlignment(Task task) {
    return task.type().has(Trait.UNMATCHED)
        ? new Alignment.Unmatched()
        : new Alignment.Counted(task);
  }

  @Override
  public List<Field> schema() {
    return schema;
  }

  @Override
  public @Nullable Batch next() {
    while (!closed) {
      boolean moved = lanes.receive();
      moved |= sendWhileThereIsRoom();
      int waiting = owed.size();
      Batch output = nextOutput();
      if (output != null || isFinished()) {
        return output;
      }
      if (!moved && owed.size() == waiting && !sendToOldest()) {
        lanes.rest();
        lanes.await();
      }
    }
    return null;
  }

  /** How many rows, or groups, are known to have had all their results. */
  long answered() {
    return answered;
  }

  private boolean sendWhileThereIsRoom() {
    boolean moved = false;
    // Bounded, so that results are still collected where the stock worker's socket never fills.
    for (int sent = 0; sent < 64 && !inputEnded && mayReadOn(); sent++) {
      long start = System.nanoTime();
      unsent = unsent == null ? feed.next() : unsent;
      Lane lane = unsent == null ? null : nextLane();
      if (unsent != null && lane != null) {
        send(unsent, lane);
      } else if (unsent == null || !lanes.anyOpen()) {
        inputEnded = true;
        lanes.all().forEach(Lane::endInput);
      } else {
        break;
      }
      moved = true;
      if (System.nanoTime() - start > SLOW_SOURCE_NANOS) {
        break;
      }
    }
    return moved;
  }

  /** In lockstep Java does nothing while the worker works, so that no two phases overlap. */
  private boolean mayReadOn() {
    Lane lane = owed.isEmpty() ? null : owed.element().lane;
    return !lockstep || lane == null || (lane.isStarved() && lane.results.isEmpty());
  }

  private @Nullable Lane nextLane() {
    if (inGroup == null) {
      return lanes.withRoom();
    }
    return inGroup.hasRoom() ? inGroup : null;
  }

  private boolean sendToOldest() {
    Lane oldest = owed.isEmpty() || inGroup != null ? null : owed.element().lane;
    if (unsent == null || oldest == null || !oldest.isOpen() || !oldest.isStarved()) {
      return false;
    }
    send(unsent, oldest);
    return true;
  }

  private void send(Parcel parcel, Lane lane) {
    unsent = null;
    inGroup = parcel.open ? lane : null;
    lane.send(parcel);
    if (ordered) {
      owed.add(new Owed(parcel, lane));
    } else {
      lane.answer(parcel);
    }
  }

  private @Nullable Batch nextOutput() {
    for (Owed oldest; (oldest = owed.peek()) != null; ) {
      Parcel parcel = oldest.parcel;
      Lane lane = oldest.lane;
      Batch output = lane.read(() -> alignment.next(parcel, lane));
      if (output != null || !alignment.isDone(parcel, lane)) {
        return output;
      }
      owed.remove();
      answered += parcel.keys == null ? parcel.rows : parcel.endedGroups();
      lane.answer(parcel);
    }
    return ordered && !inputEnded ? null : leftOver();
  }

  /** What workers gave after their last parcel, worker by worker. */
  private @Nullable Batch leftOver() {
    for (Lane lane : lanes.all()) {
      Batch output = lane.read(() -> lane.results.hasNext() ? alignment.leftOver(lane) : null);
      if (output != null || (ordered && !lane.hasEnded())) {
        return output;
      }
    }
    return null;
  }

  private boolean isFinished() {
    return inputEnded && owed.isEmpty() && lanes.all().stream().allMatch(Lane::hasEnded);
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      try (feed;
          Parcel last = unsent) {
        lanes.close();
      }
    }
  }
}
