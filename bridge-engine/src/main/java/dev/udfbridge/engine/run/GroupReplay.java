package dev.udfbridge.engine.run;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.Gather;
import dev.udfbridge.engine.group.GroupSource;
import dev.udfbridge.engine.group.Groups;
import dev.udfbridge.engine.run.Crossing.Holds;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Groups that can be sent again, in smaller packs. No group is ever cut. */
final class GroupReplay extends Replay {
  /** Groups as the input gave them. Those before {@code dropped} are answered. */
  private static final class Kept {
    final Shelf.Item rows;
    final int[] ends;
    final byte[][] keys;
    final boolean open;
    int dropped;
    int sent;

    Kept(Shelf.Item rows, Groups groups) {
      this.rows = rows;
      this.ends = groups.ends().clone();
      this.keys = groups.keys().clone();
      this.open = groups.open();
    }
  }

  private final List<Side> sides;
  private final Holds holds;
  private final List<Field> output;
  private final Task task;
  private final Job job;
  private int packRows;

  /** Takes ownership of {@code inputs}. */
  GroupReplay(List<GroupedInput> inputs, Holds holds, List<Field> output, Task task, Job job) {
    this.holds = holds;
    this.output = output;
    this.task = task;
    this.job = job;
    this.sides = inputs.stream().map(Side::new).toList();
  }

  @Override
  Crossing open(int rows, Job run) {
    packRows = rows;
    sides.forEach(side -> side.kept.forEach(groups -> groups.sent = groups.dropped));
    List<GroupedInput> inputs =
        sides.stream()
            .map(side -> new GroupedInput(side, side.input.keys(), side.input.columns()))
            .toList();
    return Crossing.ofGroups(inputs, holds, output, task, run);
  }

  /** The next group of a cogroup is that of the least key, in whichever inputs have it. */
  @Override
  void drop(long count) {
    for (long i = 0; i < count; i++) {
      byte[] least = null;
      for (Side side : sides) {
        byte[] key = side.oldestKey();
        boolean less = least == null || (key != null && Arrays.compareUnsigned(key, least) < 0);
        least = less ? key : least;
      }
      for (Side side : sides) {
        side.drop(least);
      }
    }
  }

  @Override
  boolean hasMore() {
    return sides.stream().anyMatch(side -> !side.kept.isEmpty() || side.readOn() != null);
  }

  @Override
  public void close() {
    sides.forEach(Side::release);
  }

  /** One input, as each crossing reads it. Closing it leaves the input to the next. */
  private final class Side implements GroupSource {
    final GroupedInput input;
    final ArrayDeque<Kept> kept = new ArrayDeque<>();
    private final Shelf shelf;
    private boolean ended;

    Side(GroupedInput input) {
      this.input = input;
      this.shelf = new Shelf(input.source().schema(), job);
    }

    @Override
    public List<Field> schema() {
      return input.source().schema();
    }

    @Override
    public @Nullable Groups next() {
      for (Kept groups : kept) {
        if (groups.sent < groups.ends.length) {
          return pack(groups);
        }
      }
      Kept fresh = readOn();
      return fresh == null ? null : pack(fresh);
    }

    @Nullable Kept readOn() {
      try (Groups groups = ended ? null : read(input.source()::next)) {
        if (groups == null) {
          ended = true;
          return null;
        }
        kept.add(new Kept(shelf.put(groups.rows()), groups));
        return kept.getLast();
      }
    }

    private Groups pack(Kept groups) {
      int first = groups.sent++;
      int start = first == 0 ? 0 : groups.ends[first - 1];
      while (groups.sent < groups.ends.length && groups.ends[groups.sent] - start <= packRows) {
        groups.sent++;
      }
      int[] ends = Arrays.stream(groups.ends, first, groups.sent).map(end -> end - start).toArray();
      Batch rows =
          Gather.slice(
              schema(), groups.rows.batch(), start, ends[ends.length - 1], job.allocator());
      return new Groups(
          rows, ends, Arrays.copyOfRange(groups.keys, first, groups.sent), groups.open);
    }

    byte @Nullable [] oldestKey() {
      Kept oldest = kept.peek();
      return oldest == null ? null : oldest.keys[oldest.dropped];
    }

    /** A loop, since each piece of a large group has its key. */
    void drop(byte @Nullable [] key) {
      while (key != null && Arrays.equals(oldestKey(), key)) {
        if (++kept.element().dropped == kept.element().ends.length) {
          kept.remove().rows.close();
        }
      }
    }

    @Override
    public void close() {}

    void release() {
      try (shelf) {
        kept.forEach(groups -> groups.rows.close());
        input.source().close();
      }
    }
  }
}
