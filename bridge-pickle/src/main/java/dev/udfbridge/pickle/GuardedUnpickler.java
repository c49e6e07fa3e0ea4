package dev.udfbridge.pickle;

import dev.udfbridge.error.ValueException;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import net.razorvine.pickle.Opcodes;
import net.razorvine.pickle.Unpickler;
import org.jspecify.annotations.Nullable;

/**
 * Pyrolite's unpickler for a peer that may be broken. It reads one pickle into {@link Py} values.
 *
 * <p>Pyrolite keeps the stack, the memo and the tuples. The opcodes for which it would believe a
 * length, hash a key or construct an object are answered here, and those that protocols 4 and 5
 * never use are refused.
 */
final class GuardedUnpickler extends Unpickler {
  private static final int MAX_NAME = 100;

  private final Frame frame;

  private GuardedUnpickler(Frame frame) {
    this.frame = frame;
  }

  static @Nullable Object read(Frame frame) {
    try {
      Object value = new GuardedUnpickler(frame).load(frame);
      if (frame.available() > 0) {
        throw new IOException("bytes follow its end");
      }
      return value;
    } catch (ValueException e) {
      throw e;
    } catch (IOException e) {
      throw Py.malformed(String.valueOf(e.getMessage()), e);
    } catch (RuntimeException e) {
      // Pyrolite reports an empty stack or an operand of the wrong class by whatever Java throws.
      throw Py.malformed("the opcode before byte " + frame.position + " is out of place", e);
    }
  }

  @Override
  protected Object dispatch(short opcode) throws IOException {
    frame.spend(Frame.OBJECT_BYTES);
    switch (opcode) {
      case Opcodes.PROTO,
          Opcodes.STOP,
          Opcodes.POP,
          Opcodes.EMPTY_TUPLE,
          Opcodes.TUPLE,
          Opcodes.TUPLE1,
          Opcodes.TUPLE2,
          Opcodes.TUPLE3,
          Opcodes.MEMOIZE,
          Opcodes.BINPUT,
          Opcodes.LONG_BINPUT,
          Opcodes.BINGET,
          Opcodes.LONG_BINGET -> {
        return super.dispatch(opcode);
      }
      case Opcodes.MARK -> mark();
      case Opcodes.POP_MARK -> stack.pop_all_since_marker();
      case Opcodes.EMPTY_LIST -> stack.add(new Py.Container("list"));
      case Opcodes.EMPTY_DICT -> stack.add(new Py.Container("dict"));
      case Opcodes.EMPTY_SET -> stack.add(new Py.Container("set"));
      case Opcodes.LIST -> build("list");
      case Opcodes.DICT -> build("dict");
      case Opcodes.FROZENSET -> build("set");
      case Opcodes.APPEND -> extend("list", Collections.singletonList(stack.pop()));
      case Opcodes.APPENDS -> extend("list", stack.pop_all_since_marker());
      case Opcodes.ADDITEMS -> extend("set", stack.pop_all_since_marker());
      case Opcodes.SETITEMS -> extend("dict", stack.pop_all_since_marker());
      case Opcodes.SETITEM -> setItem();
      case Opcodes.STACK_GLOBAL -> global();
      case Opcodes.REDUCE, Opcodes.NEWOBJ -> call();
      case Opcodes.NEWOBJ_EX -> {
        stack.pop();
        call();
      }
      case Opcodes.BUILD -> stack.pop();
      case Opcodes.FRAME -> frame.skipNBytes(Long.BYTES);
      default -> scalar(opcode);
    }
    return NO_RETURN_VALUE;
  }

  private void scalar(short opcode) throws IOException {
    frame.position--;
    int kind = frame.scalar();
    if (kind == Frame.NO_SCALAR) {
      throw new IOException("it holds the opcode 0x" + Integer.toHexString(opcode));
    }
    stack.add(frame.box(kind));
  }

  /** Scalars that go straight into a list or dict stay in the frame, to be decoded from there. */
  private void mark() throws IOException {
    int start = frame.position;
    if (stack.size() > 0 && stack.peek() instanceof Py.Container target) {
      int count = 0;
      while (frame.scalar() != Frame.NO_SCALAR) {
        count++;
      }
      int end = frame.read();
      if ((end == Opcodes.APPENDS && target.is("list"))
          || (end == Opcodes.SETITEMS && target.is("dict") && count % 2 == 0)) {
        target.items.add(new Py.Run(start, count));
        target.size += count;
        return;
      }
    }
    frame.position = start;
    stack.add_mark();
  }

  private void build(String type) throws IOException {
    List<Object> items = stack.pop_all_since_marker();
    stack.add(new Py.Container(type));
    extend(type, items);
  }

  private void setItem() throws IOException {
    Object value = stack.pop();
    extend("dict", Arrays.asList(stack.pop(), value));
  }

  private void extend(String type, List<Object> items) throws IOException {
    Object target = stack.peek();
    boolean whole = !type.equals("dict") || items.size() % 2 == 0;
    if (target instanceof Py.Container container && container.is(type) && whole) {
      container.items.addAll(items);
      container.size += items.size();
    } else if (!(target instanceof Py.Foreign)) {
      throw new IOException("it has items that fit no " + type);
    }
  }

  private void global() {
    String name = ((Py.Chars) stack.pop()).head(MAX_NAME);
    String module = ((Py.Chars) stack.pop()).head(MAX_NAME);
    frame.spend(2L * (module.length() + name.length()));
    stack.add(new Py.Global(module + "." + name));
  }

  private void call() {
    Object[] arguments = (Object[]) stack.pop();
    // The memo can hand the same long digits to any number of calls.
    if (arguments.length > 0 && arguments[0] instanceof Py.Chars chars) {
      frame.spend(Frame.OBJECT_BYTES + 4L * chars.length());
    }
    stack.add(Reductions.call(stack.pop(), arguments));
  }
}
