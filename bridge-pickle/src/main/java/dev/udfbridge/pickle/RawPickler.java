package dev.udfbridge.pickle;

import dev.udfbridge.core.value.Utf8;
import dev.udfbridge.core.value.Wording;
import dev.udfbridge.error.ValueException;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import net.razorvine.pickle.IObjectDeconstructor;
import net.razorvine.pickle.IObjectPickler;
import net.razorvine.pickle.Opcodes;
import net.razorvine.pickle.Pickler;
import org.jspecify.annotations.Nullable;

/**
 * Pyrolite's pickler, held to raw values and made exact for them. It writes one pickle.
 *
 * <p>Pyrolite's memo is off, as it confuses equal values of different types, and would let two rows
 * share a list. The static registries, which a host such as Spark fills, are never consulted.
 */
final class RawPickler extends Pickler {
  /** A value that pickles itself. */
  @FunctionalInterface
  interface Content {
    void writeTo(RawPickler pickler) throws IOException;
  }

  /** Above 2, Python takes module names as they are, and not as Python 2's. */
  private static final int VERSION = 4;

  private static final int MAX_DEPTH = 200;
  private static final int DECIMAL_MEMO = 0;

  private final PickleOutput output;
  private final KeyMemo keyMemo;
  private boolean knowsDecimal;

  private RawPickler(PickleOutput output) {
    super(false);
    this.output = output;
    this.out = output;
    keyMemo = new KeyMemo(output);
  }

  /** Appends a whole pickle to {@code target}, or nothing if it fails. */
  static void dump(Content content, byte[] scratch, ByteBuf target) {
    int start = target.writerIndex();
    PickleOutput output = new PickleOutput(scratch, target);
    try {
      output.write(Opcodes.PROTO);
      output.write(VERSION);
      content.writeTo(new RawPickler(output));
      output.write(Opcodes.STOP);
      output.flush();
    } catch (IOException e) {
      target.writerIndex(start);
      throw new UncheckedIOException(e);
    } catch (RuntimeException e) {
      target.writerIndex(start);
      throw e;
    }
  }

  KeyMemo keyMemo() {
    return keyMemo;
  }

  PickleOutput output() {
    return output;
  }

  @Override
  public void save(@Nullable Object value) throws IOException {
    if (recurse > MAX_DEPTH) {
      throw new ValueException(
          "A value nests more than %d levels deep, or holds itself. Flatten it."
              .formatted(MAX_DEPTH));
    }
    if (value instanceof byte[] bytes) {
      // Pyrolite would send a bytearray, and offers arrays no hook.
      output.writeHeader(false, bytes.length);
      output.write(bytes, 0, bytes.length);
    } else if (value instanceof String text && !Utf8.isValid(text)) {
      throw misfit(value, "it holds a lone surrogate. Mend the text, or send bytes.");
    } else if (isRaw(value)) {
      if (value instanceof Map<?, ?> map) {
        PythonKeys.require(map.keySet());
      }
      super.save(value);
    } else {
      throw misfit(value, "it has no pickled form. Send a number, text, bytes, a list or a map.");
    }
  }

  @Override
  protected @Nullable IObjectPickler getCustomPickler(Class<?> type) {
    if (type == PickledCall.class) {
      return (call, stream, pickler) -> ((PickledCall) call).writeTo(this);
    } else if (BigDecimal.class.isAssignableFrom(type)) {
      return (number, stream, pickler) -> saveDecimal((BigDecimal) number);
    }
    return null;
  }

  @Override
  protected @Nullable IObjectDeconstructor getCustomDeconstructor(Class<?> type) {
    return null;
  }

  /** Pushes the class or function {@code name} of {@code module}. */
  void saveGlobal(String module, String name) throws IOException {
    save(module);
    save(name);
    output.write(Opcodes.STACK_GLOBAL);
  }

  // Pyrolite's form changes the scale of small numbers, and makes Python import once per value.
  void saveDecimal(BigDecimal number) throws IOException {
    if (!knowsDecimal) {
      saveGlobal("decimal", "Decimal");
    }
    output.write(knowsDecimal ? Opcodes.BINGET : Opcodes.BINPUT);
    output.write(DECIMAL_MEMO);
    knowsDecimal = true;
    byte[] digits = number.toString().getBytes(StandardCharsets.US_ASCII);
    output.writeHeader(true, digits.length);
    output.write(digits, 0, digits.length);
    output.write(Opcodes.TUPLE1);
    output.write(Opcodes.REDUCE);
  }

  private static boolean isRaw(@Nullable Object value) {
    return value == null
        || value instanceof String
        || value instanceof BigDecimal
        || value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte
        || value instanceof BigInteger
        || value instanceof Double
        || value instanceof Float
        || value instanceof Boolean
        || value instanceof Object[]
        || value instanceof PickledCall
        || value instanceof List
        || value instanceof Map;
  }

  private static ValueException misfit(@Nullable Object value, String reason) {
    return new ValueException(Wording.JAVA.misfit(value, "a Python value", reason));
  }
}
