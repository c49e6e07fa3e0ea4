package dev.udfbridge.pickle;

import dev.udfbridge.core.value.CellWriter;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import net.razorvine.pickle.Opcodes;

/**
 * Reads raw values, as CPython pickles them, straight from a frame into one writer.
 *
 * <p>It follows the declared type, and takes only runs of opcodes that put exactly one raw value on
 * a pickle's stack. So it reads what {@link GuardedUnpickler} and {@link CellDecoder} would, and
 * leaves all else to them, errors too. A method that returns false may have read and written some.
 */
final class CellScanner {
  /** CPython adds at most this many items to a list or dict at a time. */
  private static final int FULL_BATCH = 1000;

  private static final byte[] MODULE = "decimal".getBytes(StandardCharsets.US_ASCII);
  private static final byte[] CLASS = "Decimal".getBytes(StandardCharsets.US_ASCII);

  private final CellDecoder decoder;
  private final CellWriter out;
  private final CellScanner[] children;
  private final int usualKind;
  private final boolean isStruct;

  CellScanner(CellDecoder decoder) {
    this.decoder = decoder;
    out = decoder.out;
    children = decoder.children.stream().map(CellScanner::new).toArray(CellScanner[]::new);
    usualKind = decoder.usualKind;
    isStruct = out.type() instanceof DataType.Struct;
  }

  /** Reads a tuple that holds a value, or else a list of values, for each of the parts. */
  static boolean tuple(CellScanner[] parts, boolean ofLists, Frame frame) throws IOException {
    if (parts.length > 3 && !frame.accept(Opcodes.MARK)) {
      return false;
    }
    for (CellScanner part : parts) {
      if (!(ofLists ? part.list(frame) : part.value(frame))) {
        return false;
      }
    }
    int sized = parts.length == 0 ? Opcodes.EMPTY_TUPLE : Opcodes.TUPLE1 + parts.length - 1;
    return frame.accept(parts.length > 3 ? Opcodes.TUPLE : sized);
  }

  /** Reads a list of this scanner's values. */
  boolean list(Frame frame) throws IOException {
    if (!frame.accept(Opcodes.EMPTY_LIST)) {
      return false;
    }
    items(this, frame);
    return true;
  }

  /**
   * Reads the items of the list just begun or, given another scanner for its values, of the dict.
   *
   * <p>Only the opcode after them tells items from whatever follows an empty list. So this guesses,
   * and takes back what it read on a wrong guess.
   */
  private void items(CellScanner values, Frame frame) {
    int count = guess(values, true, frame);
    if (count < 0) {
      guess(values, false, frame);
    }
    while (count == FULL_BATCH) {
      count = guess(values, true, frame);
    }
  }

  /** Returns the number of items read, or -1. */
  private int guess(CellScanner values, boolean several, Frame frame) {
    int start = frame.position;
    int size = out.size();
    int count;
    try {
      count = several ? batch(values, frame) : single(values, frame);
    } catch (IOException | ValueException e) {
      count = -1;
    }
    if (count >= 0) {
      frame.spend(count * Math.max(decoder.weight, values.decoder.weight));
    } else if (frame.position > start) {
      takeBack(start, size, frame);
      values.out.truncate(size);
    }
    return count;
  }

  private void takeBack(int position, int size, Frame frame) {
    // Wrong guesses within wrong guesses multiply, so they count against the frame's allowance.
    frame.spend(decoder.weight + frame.position - position);
    frame.position = position;
    out.truncate(size);
  }

  private int single(CellScanner values, Frame frame) throws IOException {
    boolean whole =
        values == this
            ? value(frame) && frame.accept(Opcodes.APPEND)
            : value(frame) && values.value(frame) && frame.accept(Opcodes.SETITEM);
    return whole ? 1 : -1;
  }

  private int batch(CellScanner values, Frame frame) throws IOException {
    if (!frame.accept(Opcodes.MARK)) {
      return -1;
    }
    boolean isList = values == this;
    int count = 0;
    while (!frame.accept(isList ? Opcodes.APPENDS : Opcodes.SETITEMS)) {
      if (count++ == FULL_BATCH || !value(frame) || !(isList || values.value(frame))) {
        return -1;
      }
    }
    return count;
  }

  private boolean value(Frame frame) throws IOException {
    if (isStruct) {
      return struct(frame);
    }
    int kind = frame.scalar();
    if (kind == Frame.NONE) {
      out.addNull();
    } else if (usualKind == Frame.NO_SCALAR) {
      return kind == Frame.NO_SCALAR ? container(frame) : kind == Frame.TEXT && decimal(frame);
    } else if (kind != usualKind) {
      return false;
    } else {
      decoder.addScalar(kind, frame);
    }
    return true;
  }

  private boolean container(Frame frame) throws IOException {
    if (out.type() instanceof DataType.MapOf && frame.accept(Opcodes.EMPTY_DICT)) {
      children[0].items(children[1], frame);
    } else if (!(out.type() instanceof DataType.ArrayOf && children[0].list(frame))) {
      return false;
    }
    out.endNested();
    return true;
  }

  /** No opcode begins a short tuple, so None is its first field if the others follow. */
  private boolean struct(Frame frame) throws IOException {
    int start = frame.position;
    if (tuple(children, false, frame)) {
      out.endNested();
      return true;
    }
    takeBack(start, out.size(), frame);
    if (!frame.accept(Opcodes.NONE)) {
      return false;
    }
    frame.spend(decoder.weight);
    out.addNull();
    return true;
  }

  /** Goes on from text: a decimal's digits, or the start of the call {@code Decimal(digits)}. */
  private boolean decimal(Frame frame) throws IOException {
    if (!(out.type() instanceof DataType.Decimal)) {
      return false;
    } else if (!frame.holds(MODULE)) {
      decoder.add(frame.box(Frame.TEXT), frame);
      return true;
    } else if (frame.scalar() != Frame.TEXT
        || !frame.holds(CLASS)
        || !frame.accept(Opcodes.STACK_GLOBAL)
        || frame.scalar() != Frame.TEXT) {
      return false;
    }
    decoder.add(Reductions.decimal(frame.box(Frame.TEXT)), frame);
    return frame.accept(Opcodes.TUPLE1) && frame.accept(Opcodes.REDUCE);
  }
}
