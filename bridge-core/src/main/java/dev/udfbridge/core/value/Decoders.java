package dev.udfbridge.core.value;

import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import dev.udfbridge.types.Row;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Binds a declared type to a Java type, for the way out of a vector. */
final class Decoders {
  /**
   * Reads Java values from any reader of the type that it was bound to. Any thread may use it. Its
   * caller knows the row, and adds that to a {@link ValueException}.
   */
  @FunctionalInterface
  interface Decoder {
    @Nullable Object read(CellReader cells, int index);
  }

  /** Makes one value from a struct's fields, or from a table's columns. */
  @FunctionalInterface
  interface Assembler {
    @Nullable Object read(List<CellReader> fields, int index);
  }

  private Decoders() {}

  /**
   * The decoder; {@code path} names the place in its errors.
   *
   * @throws SetupException if no value of the type could fit
   */
  static Decoder of(DataType type, JavaType java, String path) {
    JavaType content = java.optionalContent();
    if (content != null) {
      Decoder inner = of(type, content, path);
      return (cells, index) -> Optionals.wrap(inner.read(cells, index), java.raw());
    }
    Decoder present = type == Simple.VOID ? CellReader::get : present(type, java, path);
    boolean primitive = java.raw().isPrimitive() && java.raw() != void.class;
    Class<?> natural = Leaves.naturalClass(type);
    boolean raw = natural != null && takes(java, natural) && Leaves.isRaw(natural);
    return (cells, index) -> {
      if (!cells.isNull(index)) {
        // Raw values skip two calls that the JIT cannot inline.
        return raw ? cells.getValue(index) : present.read(cells, index);
      } else if (primitive) {
        String advice = "use %s or an Optional.".formatted(java.boxed().getSimpleName());
        throw misfit("NULL", java, path, "a primitive cannot be null, so " + advice);
      }
      return null;
    };
  }

  private static Decoder present(DataType type, JavaType java, String path) {
    if (type instanceof DataType.ArrayOf array) {
      return sequence(array, java, path);
    } else if (type instanceof DataType.MapOf map && takes(java, LinkedHashMap.class)) {
      return map(map, java, path);
    } else if (type instanceof DataType.Struct struct) {
      Assembler assembler = struct(struct, java, path);
      return (cells, index) -> assembler.read(cells.children(), index);
    }
    Class<?> natural = Leaves.naturalClass(type);
    Leaf leaf = Leaves.find(natural != null && takes(java, natural) ? natural : java.boxed(), type);
    if (leaf == null) {
      throw cannotHold(type, java, path);
    }
    return (cells, index) -> {
      try {
        return leaf.toJava().apply(cells.getValue(index));
      } catch (Leaf.Refusal refusal) {
        throw misfit(Literals.of(cells, index) + " (" + type + ")", java, path, refusal.reason());
      }
    };
  }

  private static boolean takes(JavaType java, Class<?> made) {
    return java.boxed().isAssignableFrom(made);
  }

  private static Decoder sequence(DataType.ArrayOf type, JavaType java, String path) {
    boolean isList = takes(java, ArrayList.class);
    if (!isList && !java.raw().isArray() && !takes(java, LinkedHashSet.class)) {
      throw cannotHold(type, java, path);
    }
    Decoder element = of(type.element(), java.argument(0), path + "[]");
    if (java.raw().isArray()) {
      Class<?> component = java.raw().getComponentType();
      return (cells, index) -> array(cells, index, component, element);
    } else if (isList) {
      return (cells, index) -> list(cells, index, 0, element);
    }
    return (cells, index) -> {
      List<@Nullable Object> items = list(cells, index, 0, element);
      Set<@Nullable Object> set = new LinkedHashSet<>(items);
      if (set.size() < items.size()) {
        throw misfit(Literals.of(cells, index), java, path, "an element repeats. Use a List.");
      }
      return set;
    };
  }

  private static List<@Nullable Object> list(CellReader cells, int index, int child, Decoder item) {
    CellReader items = cells.children().get(child);
    int start = cells.start(index);
    int end = cells.end(index);
    List<@Nullable Object> list = new ArrayList<>(end - start);
    for (int i = start; i < end; i++) {
      list.add(item.read(items, i));
    }
    return list;
  }

  private static Object array(CellReader cells, int index, Class<?> component, Decoder element) {
    CellReader items = cells.children().get(0);
    int start = cells.start(index);
    int length = cells.end(index) - start;
    Object array = Array.newInstance(component, length);
    for (int i = 0; i < length; i++) {
      if (array instanceof Object[] objects) {
        objects[i] = element.read(items, start + i);
      } else if (items.isNull(start + i) || !setUnboxed(array, i, items, start + i)) {
        Array.set(array, i, element.read(items, start + i));
      }
    }
    return array;
  }

  private static boolean setUnboxed(Object array, int at, CellReader items, int index) {
    DataType type = items.type();
    if (type == Simple.DOUBLE && array instanceof double[] values) {
      values[at] = items.getDouble(index);
    } else if (type == Simple.FLOAT && array instanceof float[] values) {
      values[at] = (float) items.getDouble(index);
    } else if (type == Simple.BIGINT && array instanceof long[] values) {
      values[at] = items.getLong(index);
    } else if (type == Simple.INT && array instanceof int[] values) {
      values[at] = (int) items.getLong(index);
    } else {
      return false;
    }
    return true;
  }

  private static Decoder map(DataType.MapOf type, JavaType java, String path) {
    Decoder key = of(type.key(), java.argument(0), path + ".key");
    Decoder value = of(type.value(), java.argument(1), path + ".value");
    return (cells, index) -> {
      List<@Nullable Object> keys = list(cells, index, 0, key);
      Map<@Nullable Object, @Nullable Object> map = zip(keys, list(cells, index, 1, value));
      if (map.size() < keys.size()) {
        throw misfit("A " + type, java, path, "two of its keys are equal. Make them distinct.");
      }
      return map;
    };
  }

  private static Map<@Nullable Object, @Nullable Object> zip(List<?> keys, List<?> values) {
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      map.put(keys.get(i), values.get(i));
    }
    return map;
  }

  /** Reads all the fields of {@code struct} as a Row or a Map, or those that a record names. */
  static Assembler struct(DataType.Struct struct, JavaType java, String path) {
    List<String> names = List.copyOf(struct.names());
    if (java.raw().isRecord()) {
      return record(struct, java);
    }
    boolean isRow = takes(java, Row.class);
    boolean isMap = java.isMap() && takes(java, LinkedHashMap.class);
    if (!isRow && !(isMap && takes(java.argument(0), String.class))) {
      throw cannotHold(struct, java, path);
    }
    JavaType field = isRow ? JavaType.OBJECT : java.argument(1);
    String prefix = path.isEmpty() ? "" : path + ".";
    Decoder[] decoders =
        struct.members().stream()
            .map(member -> of(member.type(), field, prefix + member.name()))
            .toArray(Decoder[]::new);
    int[] all = IntStream.range(0, decoders.length).toArray();
    return (fields, index) -> {
      List<?> values = Arrays.asList(read(decoders, all, fields, index));
      return isRow ? Row.of(names, values) : zip(names, values);
    };
  }

  private static Assembler record(DataType.Struct struct, JavaType java) {
    RecordType record = new RecordType(java);
    int[] positions = record.match(struct.names());
    Decoder[] decoders = new Decoder[positions.length];
    for (int i = 0; i < decoders.length; i++) {
      RecordType.Component component = record.components().get(i);
      DataType type = struct.members().get(positions[i]).type();
      decoders[i] = of(type, component.type(), java + "." + component.name());
    }
    return (fields, index) -> {
      @Nullable Object[] values = read(decoders, positions, fields, index);
      try {
        return record.create(values);
      } catch (RuntimeException e) {
        throw new ValueException(
            "The constructor of %s threw %s. Mend the values, or read them as a Row."
                .formatted(java, e));
      }
    };
  }

  private static @Nullable Object[] read(
      Decoder[] decoders, int[] positions, List<CellReader> fields, int index) {
    @Nullable Object[] values = new Object[decoders.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = decoders[i].read(fields.get(positions[i]), index);
    }
    return values;
  }

  private static SetupException cannotHold(DataType type, JavaType java, String path) {
    Class<?> leaf = Leaves.naturalClass(type);
    String natural =
        leaf != null
            ? leaf.getSimpleName()
            : type instanceof DataType.ArrayOf
                ? "a List, a Set or an array"
                : type instanceof DataType.MapOf ? "a Map" : "a record or a Row";
    return java.cannot("hold " + type, path, "Use " + natural + ", or change the declared type.");
  }

  private static ValueException misfit(String value, JavaType java, String path, String reason) {
    return new ValueException(
        "%s does not fit the Java type %s%s: %s"
            .formatted(value, java, path.isEmpty() ? "" : " at " + path, reason));
  }
}
