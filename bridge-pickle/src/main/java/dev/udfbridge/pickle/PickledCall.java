package dev.udfbridge.pickle;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import net.razorvine.pickle.Opcodes;
import org.jspecify.annotations.Nullable;

/** A call of a Python function, made when its pickle is loaded. Equal calls have equal pickles. */
public final class PickledCall implements Serializable {
  private final String module;
  private final String name;
  private final @Nullable Object[] arguments;

  private PickledCall(String module, String name, @Nullable Object[] arguments) {
    this.module = module;
    this.name = name;
    this.arguments = arguments;
  }

  /**
   * The call {@code module.name(*arguments)}. An argument is null, a Boolean, a number, a String, a
   * byte[] (bytes), a List, a Map, an Object[] (tuple) or another call. The caller leaves them
   * unchanged afterwards.
   */
  public static PickledCall of(String module, String name, @Nullable Object... arguments) {
    return new PickledCall(module, name, arguments.clone());
  }

  /**
   * The pickle.
   *
   * @throws dev.udfbridge.error.ValueException if an argument has no exact form in Python
   */
  public byte[] toBytes() {
    ByteBuf pickle = Unpooled.buffer();
    try {
      RawPickler.dump(this::writeTo, new byte[256], pickle);
      return ByteBufUtil.getBytes(pickle);
    } finally {
      pickle.release();
    }
  }

  void writeTo(RawPickler pickler) throws IOException {
    pickler.saveGlobal(module, name);
    pickler.save(arguments);
    pickler.output().write(Opcodes.REDUCE);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PickledCall call && Arrays.equals(toBytes(), call.toBytes());
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(toBytes());
  }

  /** Leaves out the arguments, which may be large or secret. */
  @Override
  public String toString() {
    return module + "." + name + "(...)";
  }
}
