package dev.udfbridge.core.value;

import dev.udfbridge.error.SetupException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import dev.udfbridge.types.Row;
import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Binds a Java type to a declared type, for the way into a vector. */
final class Encoders {
  /** Adds Java values to any writer of the type that it was bound to. Any thread may use it. */
  @FunctionalInterface
  interface Encoder {
    void write(@Nullable Object value, CellWriter out);
  }

  /** An encoder of values that are not null, and are of its class. */
  @FunctionalInterface
  interface Present {
    void write(Object value, CellWriter out);
  }

  private Encoders() {}

  /**
   * The encoder, which judges each value by its own class where the Java type leaves that open.
   *
   * @throws SetupException if no value of the Java type could fit
   */
  static Encoder of(JavaType java, DataType type, String path) {
    Class<?> boxed = java.boxed();
    Present present = present(java, type, path);
    // Most values are of their type's natural class, and skip calls that the JIT cannot inline.
    Class<?> natural = Leaves.naturalClass(type);
    Leaf leaf =
        natural != null && boxed.isAssignableFrom(natural) ? Leaves.find(natural, type) : null;
    Class<?> raw = leaf != null && Leaves.isRaw(leaf.javaClass()) ? natural : null;
    return (value, out) -> {
      if (value == null) {
        out.addNull();
      } else if (value.getClass() == raw) {
        addRaw(value, out);
      } else if (leaf != null && value.getClass() == natural) {
        addLeaf(leaf, value, out);
      } else if (boxed.isInstance(value)) {
        present.write(value, out);
      } else {
        throw out.misfit(value, "the Java type %s is declared for it. Pass that.".formatted(java));
      }
    };
  }

  private static void addRaw(Object value, CellWriter out) {
    if (out instanceof NumberWriters.Integers integers && value instanceof Long number) {
      integers.addLong(number);
    } else if (out instanceof NumberWriters.Reals reals && value instanceof Double number) {
      reals.addDouble(number);
    } else {
      out.addValue(value);
    }
  }

  private static Present present(JavaType java, DataType type, String path) {
    JavaType content = java.optionalContent();
    Leaf leaf = Leaves.find(java.boxed(), type);
    if (content != null) {
      Encoder inner = of(content, type, path);
      return (value, out) -> inner.write(Optionals.unwrap(value), out);
    } else if (leaf != null) {
      return (value, out) -> addLeaf(leaf, value, out);
    } else if (type == Simple.VOID || java.boxed() == Void.class) {
      return (value, out) -> out.add(value);
    } else if (type instanceof DataType.ArrayOf array && java.isSequence()) {
      return sequence(java, of(java.argument(0), array.element(), path + "[]"));
    } else if (type instanceof DataType.MapOf map && java.isMap()) {
      return map(
          of(java.argument(0), map.key(), path + ".key"),
          of(java.argument(1), map.value(), path + ".value"));
    } else if (type instanceof DataType.Struct struct && java.raw().isRecord()) {
      return record(java, struct, path);
    } else if (type instanceof DataType.Struct struct && isLooseStruct(java)) {
      return new LooseStruct(struct, path);
    } else if (isOpen(java)) {
      return byOwnClass(type, path);
    }
    throw java.cannot("be sent as " + type, path, "Change one of the two.");
  }

  private static boolean isLooseStruct(JavaType java) {
    Class<?> raw = java.raw();
    return raw == Row.class
        || java.isMap()
        || List.class.isAssignableFrom(raw)
        || raw == Object[].class;
  }

  /** Whether the type says too little, as Object, Number or a sealed interface of records do. */
  private static boolean isOpen(JavaType java) {
    boolean isAbstract = Modifier.isAbstract(java.boxed().getModifiers());
    return java.raw() == Object.class
        || (isAbstract && !java.isSequence() && !java.isMap() && !java.raw().isEnum());
  }

  private static Present byOwnClass(DataType type, String path) {
    Map<Class<?>, Present> bound = new ConcurrentHashMap<>();
    return (value, out) -> {
      Present present = bound.get(value.getClass());
      if (present == null) {
        present = bindLate(value, type, path, out);
        bound.put(value.getClass(), present);
      }
      present.write(value, out);
    };
  }

  private static Present bindLate(Object value, DataType type, String path, CellWriter out) {
    if (value.getClass() == Object.class) {
      throw out.wrongKind(value);
    }
    try {
      return present(JavaType.of(value.getClass()), type, path);
    } catch (SetupException e) {
      boolean nested = value instanceof Record && type instanceof DataType.Struct;
      throw nested ? out.misfit(value, String.valueOf(e.getMessage())) : out.wrongKind(value);
    }
  }

  private static void addLeaf(Leaf leaf, Object value, CellWriter out) {
    try {
      out.add(leaf.toRaw().apply(value));
    } catch (Leaf.Refusal refusal) {
      throw out.misfit(value, refusal.reason());
    }
  }

  private static Present sequence(JavaType java, Encoder element) {
    boolean isArray = java.raw().isArray();
    return (value, out) -> {
      CellWriter elements = out.children().get(0);
      if (!isArray) {
        ((Iterable<?>) value).forEach(item -> element.write(item, elements));
      } else if (value instanceof Object[] items) {
        for (Object item : items) {
          element.write(item, elements);
        }
      } else if (!writeUnboxed(value, elements)) {
        for (int i = 0, length = Array.getLength(value); i < length; i++) {
          element.write(Array.get(value, i), elements);
        }
      }
      out.endNested();
    };
  }

  private static boolean writeUnboxed(Object array, CellWriter out) {
    if (array instanceof double[] values && out.type() == Simple.DOUBLE) {
      Arrays.stream(values).forEach(out::addDouble);
    } else if (array instanceof long[] values) {
      Arrays.stream(values).forEach(out::addLong);
    } else if (array instanceof int[] values) {
      Arrays.stream(values).forEach(out::addLong);
    } else if (array instanceof float[] values && out.type() == Simple.FLOAT) {
      for (float value : values) {
        out.addDouble(value);
      }
    } else {
      return false;
    }
    return true;
  }

  private static Present map(Encoder key, Encoder item) {
    return (value, out) -> {
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        key.write(entry.getKey(), out.children().get(0));
        item.write(entry.getValue(), out.children().get(1));
      }
      out.endNested();
    };
  }

  private static Present record(JavaType java, DataType.Struct struct, String path) {
    RecordFields fields = new RecordFields(java, struct, path);
    return (value, out) -> {
      fields.write(value, out.children());
      out.endNested();
    };
  }

  /** Writes each component of a record to the field of its name. */
  static final class RecordFields {
    private final RecordType.Component[] components;
    private final int[] fields;
    private final Encoder[] encoders;

    RecordFields(JavaType java, DataType.Struct struct, String path) {
      RecordType record = new RecordType(java);
      components = record.components().toArray(RecordType.Component[]::new);
      fields = record.match(struct.names());
      int width = struct.members().size();
      if (fields.length != width || Arrays.stream(fields).distinct().count() != width) {
        throw java.cannot("be sent as " + struct, path, "Give it one component for each field.");
      }
      encoders = new Encoder[width];
      for (int i = 0; i < width; i++) {
        DataType type = struct.members().get(fields[i]).type();
        encoders[i] = of(components[i].type(), type, java + "." + components[i].name());
      }
    }

    void write(Object record, List<CellWriter> writers) {
      for (int i = 0; i < fields.length; i++) {
        encoders[i].write(components[i].of(record), writers.get(fields[i]));
      }
    }
  }
}
