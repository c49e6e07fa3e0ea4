package dev.udfbridge.lab;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.engine.group.GroupSource;
import dev.udfbridge.engine.group.Groups;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Walks the groups of one or more inputs side by side, in the order of their keys. */
final class GroupWalk implements AutoCloseable {
  private final List<Side> sides = new ArrayList<>();

  /** The size of some rows as Arrow data, and that of the Python objects made from them. */
  record Weight(long arrowBits, long objectBytes) {
    static final Weight NONE = new Weight(0, 0);

    Weight plus(Weight other) {
      return new Weight(arrowBits + other.arrowBits, objectBytes + other.objectBytes);
    }
  }

  /** Weighs ranges of one batch's rows. */
  interface Scale {
    Scale NONE = (start, length) -> Weight.NONE;

    Weight weigh(int start, int length);
  }

  /** Takes ownership of {@code source}, and gives the view of it that {@link #next} moves. */
  Side add(GroupSource source, Function<Batch, Scale> scales) {
    Side side = new Side(source, scales);
    sides.add(side);
    return side;
  }

  /** Moves to the next key that any side has. False at the end. */
  boolean next() {
    byte[] least = null;
    for (Side side : sides) {
      if (side.current) {
        side.advance();
      }
      byte[] key = side.key;
      if (key != null && (least == null || Arrays.compareUnsigned(key, least) < 0)) {
        least = key;
      }
    }
    for (Side side : sides) {
      side.current = least != null && Arrays.equals(side.key, least);
    }
    return least != null;
  }

  @Override
  public void close() {
    for (Side side : sides) {
      side.release();
      side.source.close();
    }
  }

  /** One input's part of the current group. */
  static final class Side {
    private final GroupSource source;
    private final Function<Batch, Scale> scales;
    private Scale scale = Scale.NONE;
    private @Nullable Groups piece;
    private byte @Nullable [] key;
    private boolean current = true;
    private int index;
    private int start;
    private long rows;
    private Weight weight = Weight.NONE;

    private Side(GroupSource source, Function<Batch, Scale> scales) {
      this.source = source;
      this.scales = scales;
    }

    /** 0 where this side lacks the key. */
    long rows() {
      return current ? rows : 0;
    }

    Weight weight() {
      return current ? weight : Weight.NONE;
    }

    /** Lends a batch that holds a row of the group, at {@link #row}, until the next move. */
    Batch batch() {
      return Objects.requireNonNull(piece).rows();
    }

    int row() {
      return start;
    }

    private void advance() {
      rows = 0;
      weight = Weight.NONE;
      key = null;
      for (Groups groups; key == null && (groups = unread()) != null; index++) {
        start = index == 0 ? 0 : groups.ends()[index - 1];
        int length = groups.ends()[index] - start;
        rows += length;
        weight = weight.plus(scale.weigh(start, length));
        key = groups.open() ? null : groups.keys()[index];
      }
    }

    private @Nullable Groups unread() {
      if (piece == null || index == piece.ends().length) {
        release();
        index = 0;
        piece = source.next();
        scale = piece == null ? scale : scales.apply(piece.rows());
      }
      return piece;
    }

    private void release() {
      if (piece != null) {
        piece.close();
        piece = null;
      }
    }
  }
}
