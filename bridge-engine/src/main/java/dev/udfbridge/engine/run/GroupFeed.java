package dev.udfbridge.engine.run;

import dev.udfbridge.core.protocol.Marker;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.Spans;
import dev.udfbridge.engine.run.Crossing.Holds;
import dev.udfbridge.error.ValueException;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Grouped input, from one table or from the two of a cogroup. A parcel is a pack of whole groups,
 * or one piece of a group that is larger than a batch.
 */
final class GroupFeed implements Feed {
  /** One input's share of a parcel: its rows, and how many of them each group has. */
  private record Share(GroupCursor side, Batch rows, int[] sizes) {}

  private final List<GroupCursor> sides;
  private final Holds holds;
  private final SendBuffers buffers = new SendBuffers();
  private final Shelf shelf;
  private final Task task;
  private final Job job;
  private boolean owesEmptyGroup;
  private long packedGroups;

  // A group that travels in pieces: its key, the input being sent, and whether its stream has
  // begun.
  private byte @Nullable [] largeKey;
  private int largeSide;
  private boolean inStream;

  /** Takes ownership of the inputs. */
  GroupFeed(List<GroupedInput> inputs, Holds holds, Task task, Job job) {
    this.sides = inputs.stream().map(input -> new GroupCursor(input, task, job)).toList();
    this.holds = holds;
    this.task = task;
    this.job = job;
    GroupCursor first = sides.get(0);
    this.shelf = new Shelf(holds == Holds.KEYS ? first.keySchema() : first.schema(), job);
    // An aggregate with no keys is called once, even over no rows.
    this.owesEmptyGroup = holds == Holds.KEYS && first.keySchema().isEmpty();
  }

  @Override
  public void begin(ByteBuf out) {}

  @Override
  public @Nullable Parcel next() {
    sides.forEach(GroupCursor::refill);
    byte[] key = largeKey == null ? leastKey() : largeKey;
    if (key == null && !owesEmptyGroup) {
      return null;
    }
    owesEmptyGroup = false;
    long start = System.nanoTime();
    Parcel parcel = key != null && (largeKey != null || isLarge(key)) ? piece(key) : pack();
    job.meter().javaEncodeNanos += System.nanoTime() - start;
    return parcel;
  }

  private byte @Nullable [] leastKey() {
    byte[] least = null;
    for (GroupCursor side : sides) {
      byte[] key = side.key();
      least =
          least == null || (key != null && Arrays.compareUnsigned(key, least) < 0) ? key : least;
    }
    return least;
  }

  private boolean isLarge(byte[] key) {
    for (GroupCursor side : sides) {
      if (side.isOpen() && Arrays.equals(side.key(), key)) {
        return true;
      }
    }
    return false;
  }

  /**
   * The whole groups at hand, until the pack is full or one input must read on; one empty group if
   * there are none.
   */
  private Parcel pack() {
    int[] starts = sides.stream().mapToInt(GroupCursor::start).toArray();
    List<IntStream.Builder> sizes = sides.stream().map(side -> IntStream.builder()).toList();
    byte[] key = leastKey();
    long last = packedGroups + job.flow().packedGroups(packedGroups, job.workers());
    do {
      boolean more = ++packedGroups < last;
      for (int i = 0; i < sides.size(); i++) {
        GroupCursor side = sides.get(i);
        sizes.get(i).add(key != null && Arrays.equals(side.key(), key) ? side.pass() : 0);
        more &= !side.needsRefill();
      }
      key = more ? leastKey() : null;
    } while (key != null && !isLarge(key));
    List<Share> shares = new ArrayList<>();
    try {
      for (int i = 0; i < sides.size(); i++) {
        int[] each = sizes.get(i).build().toArray();
        Batch rows = sides.get(i).rows(starts[i], Arrays.stream(each).sum());
        shares.add(new Share(sides.get(i), rows, each));
      }
      return parcel(shares, false, (arguments, out) -> writePack(shares, arguments, out));
    } finally {
      shares.forEach(share -> share.rows.close());
    }
  }

  /** The stock worker would run packed groups as one, so it gets a stream for each. */
  private void writePack(List<Share> shares, List<Batch> arguments, ByteBuf out) {
    int groups = shares.get(0).sizes.length;
    if (!task.stock()) {
      out.writeInt(Marker.PACKED_GROUPS).writeInt(shares.size()).writeInt(groups);
      shares.forEach(share -> Arrays.stream(share.sizes).forEach(out::writeInt));
      for (int i = 0; i < shares.size(); i++) {
        sides.get(i).outbound.writeStream(arguments.get(i), 0, arguments.get(i).rows(), out);
      }
      return;
    }
    int[] starts = new int[shares.size()];
    for (int group = 0; group < groups; group++) {
      out.writeInt(shares.size());
      for (int i = 0; i < shares.size(); i++) {
        int size = shares.get(i).sizes[group];
        sides.get(i).outbound.writeStream(arguments.get(i), starts[i], size, out);
        starts[i] += size;
      }
    }
  }

  /** The next batch of a large group: all of the first input's, then all of the second's. */
  private Parcel piece(byte[] key) {
    GroupCursor side = sides.get(largeSide);
    boolean present = Arrays.equals(side.key(), key);
    boolean startsGroup = largeKey == null;
    boolean startsStream = !inStream;
    inStream = present && side.isOpen();
    largeSide = inStream ? largeSide : (largeSide + 1) % sides.size();
    largeKey = inStream || largeSide > 0 ? key : null;
    try (Batch rows = side.rows(side.start(), present ? side.pass() : 0)) {
      return parcel(
          List.of(new Share(side, rows, new int[] {rows.rows()})),
          largeKey != null,
          (arguments, out) -> {
            if (startsGroup) {
              out.writeInt(sides.size());
            }
            if (startsStream) {
              side.outbound.encoder().begin(out);
            }
            side.outbound.encoder().write(arguments.get(0), out);
            if (!inStream) {
              side.outbound.encoder().end(out);
            }
          });
    }
  }

  private Parcel parcel(List<Share> shares, boolean open, BiConsumer<List<Batch>, ByteBuf> write) {
    GroupKeys keys = new GroupKeys(shares.stream().map(Share::sizes).toList(), job);
    List<Batch> arguments = new ArrayList<>();
    ByteBuf bytes = buffers.take(shares.stream().mapToLong(share -> share.rows.bytes()).sum());
    try {
      addKeys(shares, keys);
      shares.forEach(share -> arguments.add(argumentsOf(share, keys)));
      write.accept(arguments, bytes);
      Batch rows = shares.get(0).rows;
      Shelf.Item held = hold(rows, keys, open);
      return new Parcel(bytes.retain(), -1, rows.rows(), held, keys, open);
    } catch (RuntimeException e) {
      keys.close();
      throw e;
    } finally {
      bytes.release();
      arguments.forEach(Batch::close);
    }
  }

  private Shelf.@Nullable Item hold(Batch rows, GroupKeys keys, boolean open) {
    return switch (holds) {
      case NOTHING -> null;
      case KEYS -> open ? null : shelf.put(keys.batch());
      case ROWS -> shelf.put(rows);
    };
  }

  private static void addKeys(List<Share> shares, GroupKeys keys) {
    boolean[] named = new boolean[keys.count()];
    for (Share share : shares) {
      Spans firstRows = new Spans();
      IntStream.Builder groups = IntStream.builder();
      for (int group = 0, row = 0; group < named.length; row += share.sizes[group++]) {
        if (!named[group] && (share.sizes[group] > 0 || share.side.keySchema().isEmpty())) {
          named[group] = true;
          firstRows.add(0, row, 1);
          groups.add(group);
        }
      }
      share.side.addKeys(share.rows, firstRows, groups.build().toArray(), keys);
    }
  }

  private Batch argumentsOf(Share share, GroupKeys keys) {
    try {
      return share.side.outbound.arguments(share.rows);
    } catch (ValueException e) {
      int group = 0;
      for (long row = e.row(); group + 1 < keys.count() && row >= share.sizes[group]; group++) {
        row -= share.sizes[group];
      }
      throw new ValueException(task.site(-1).inGroup(keys.name(group)), e.problem());
    }
  }

  @Override
  public void end(ByteBuf out) {
    out.writeInt(Marker.END_OF_GROUPS);
  }

  @Override
  public void close() {
    try (shelf;
        buffers) {
      sides.forEach(GroupCursor::close);
    }
  }
}
