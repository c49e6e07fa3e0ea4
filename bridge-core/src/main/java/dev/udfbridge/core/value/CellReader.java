package dev.udfbridge.core.value;

import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.ReferenceManager;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/**
 * Reads the raw values of one vector, which it borrows. Any thread may use it.
 *
 * <p>Only {@link #get} and {@link #isNull} may be asked about a NULL. A value that is not what its
 * type promises (broken text, a repeated map key) is a {@link ValueException} with its index.
 */
public final class CellReader {
  /** Stands for a buffer that a layout lacks. It is empty, so any read of it fails. */
  private static final ArrowBuf NO_BUFFER = new ArrowBuf(ReferenceManager.NO_OP, null, 0, 0);

  private final FieldVector vector;
  private final DataType type;
  private final int width;
  private final boolean hasNulls;
  private final ArrowBuf validity;
  private final ArrowBuf data;
  private final ArrowBuf offsets;
  private final List<CellReader> children;

  CellReader(FieldVector vector, DataType type) {
    this.vector = vector;
    this.type = type;
    width = Cells.width(type);
    hasNulls = vector.getNullCount() > 0;
    boolean hasBytes = type == Simple.STRING || type == Simple.BINARY;
    boolean repeats = type instanceof DataType.ArrayOf || type instanceof DataType.MapOf;
    boolean hasData = !repeats && type != Simple.VOID && !(type instanceof DataType.Struct);
    validity = type == Simple.VOID ? NO_BUFFER : vector.getValidityBuffer();
    data = hasData ? vector.getDataBuffer() : NO_BUFFER;
    offsets = hasBytes || repeats ? vector.getOffsetBuffer() : NO_BUFFER;
    children = childrenOf(vector, type);
  }

  private static List<CellReader> childrenOf(FieldVector vector, DataType type) {
    if (type instanceof DataType.ArrayOf array) {
      return readers(vector, List.of(array.element()));
    } else if (type instanceof DataType.MapOf map) {
      return readers(vector.getChildrenFromFields().get(0), List.of(map.key(), map.value()));
    } else if (type instanceof DataType.Struct struct) {
      return readers(vector, struct.members().stream().map(DataType.Member::type).toList());
    }
    return List.of();
  }

  private static List<CellReader> readers(FieldVector parent, List<DataType> types) {
    List<FieldVector> vectors = parent.getChildrenFromFields();
    return IntStream.range(0, types.size())
        .mapToObj(i -> new CellReader(vectors.get(i), types.get(i)))
        .toList();
  }

  public DataType type() {
    return type;
  }

  /** The readers of an array's elements, a map's keys and values, or a struct's fields. */
  public List<CellReader> children() {
    return children;
  }

  public int size() {
    return vector.getValueCount();
  }

  public boolean isNull(int index) {
    return hasNulls && (type == Simple.VOID || !bit(validity, index));
  }

  private static boolean bit(ArrowBuf bits, int index) {
    return (bits.getByte(index >> 3) >> (index & 7) & 1) != 0;
  }

  /** The raw value, or null. */
  public @Nullable Object get(int index) {
    return isNull(index) ? null : getValue(index);
  }

  /** The raw value. */
  public Object getValue(int index) {
    if (type instanceof Simple simple) {
      return getSimple(simple, index);
    } else if (type instanceof DataType.Decimal decimal) {
      return getDecimal(decimal, index);
    }
    try {
      return getNested(index);
    } catch (ValueException e) {
      throw new ValueException(index, e.problem());
    }
  }

  public boolean getBoolean(int index) {
    return bit(data, index);
  }

  /** An integer, or the count that stands for a date, time, timestamp or interval. */
  public long getLong(int index) {
    long at = (long) index * width;
    return switch (width) {
      case Long.BYTES -> data.getLong(at);
      case Integer.BYTES -> data.getInt(at);
      case Short.BYTES -> data.getShort(at);
      default -> data.getByte(at);
    };
  }

  /** A float or a double. */
  public double getDouble(int index) {
    long at = (long) index * width;
    return width == Double.BYTES ? data.getDouble(at) : data.getFloat(at);
  }

  /** Where a string or binary starts in the bytes, or an array or map in the children. */
  public int start(int index) {
    return offsets.getInt((long) index * Integer.BYTES);
  }

  /** Where the value that {@link #start}s ends. */
  public int end(int index) {
    return start(index + 1);
  }

  /** Copies from the bytes of a string or binary column, without checking them. */
  public void copyBytes(int start, byte[] target, int offset, int length) {
    data.getBytes(start, target, offset, length);
  }

  private Object getSimple(Simple simple, int index) {
    return switch (simple) {
      case BOOLEAN -> getBoolean(index);
      case TINYINT -> (byte) getLong(index);
      case SMALLINT -> (short) getLong(index);
      case INT, DATE -> (int) getLong(index);
      case BIGINT, TIME, TIMESTAMP, TIMESTAMP_NTZ, INTERVAL -> getLong(index);
      case FLOAT -> (float) getDouble(index);
      case DOUBLE -> getDouble(index);
      case STRING -> getString(index);
      case BINARY -> getBytes(index);
      case VOID -> throw new IllegalStateException("void holds only NULL");
    };
  }

  private BigDecimal getDecimal(DataType.Decimal decimal, int index) {
    long low = data.getLong(16L * index);
    return data.getLong(16L * index + Long.BYTES) == low >> 63
        ? BigDecimal.valueOf(low, decimal.scale())
        : ((DecimalVector) vector).getObjectNotNull(index);
  }

  private byte[] getBytes(int index) {
    int start = start(index);
    byte[] bytes = new byte[end(index) - start];
    copyBytes(start, bytes, 0, bytes.length);
    return bytes;
  }

  private String getString(int index) {
    byte[] bytes = getBytes(index);
    String text = new String(bytes, StandardCharsets.UTF_8);
    if (text.indexOf('\uFFFD') >= 0 && !Utf8.isValid(bytes, 0, bytes.length)) {
      throw new ValueException(
          index,
          "The string %s is not valid UTF-8. Mend its source, or read the column as binary."
              .formatted(Wording.brief(text)));
    }
    return text;
  }

  private Object getNested(int index) {
    if (type instanceof DataType.Struct) {
      @Nullable Object[] fields = new Object[children.size()];
      Arrays.setAll(fields, i -> children.get(i).get(index));
      return fields;
    } else if (type instanceof DataType.MapOf) {
      return getMap(index);
    }
    int end = end(index);
    List<@Nullable Object> elements = new ArrayList<>(end - start(index));
    for (int i = start(index); i < end; i++) {
      elements.add(children.get(0).get(i));
    }
    return elements;
  }

  private Map<Object, @Nullable Object> getMap(int index) {
    Map<Object, @Nullable Object> map = new LinkedHashMap<>();
    int at = start(index);
    for (Object key : keys(index)) {
      map.put(key, children.get(1).get(at++));
    }
    return map;
  }

  /** The raw keys of a map, none NULL and all distinct. As in SQL and Python, -0.0 equals 0.0. */
  public List<Object> keys(int index) {
    List<Object> keys = new ArrayList<>();
    Set<@Nullable Object> seen = new HashSet<>();
    for (int i = start(index), end = end(index); i < end; i++) {
      Object key = children.get(0).get(i);
      if (key == null || !seen.add(comparable(key))) {
        String fault = key == null ? "a NULL key" : "the key " + Wording.brief(key) + " twice";
        throw new ValueException(
            index,
            "A %s holds %s. Mend its source, or read it as an array of structs."
                .formatted(type, fault));
      }
      keys.add(key);
    }
    return keys;
  }

  private static @Nullable Object comparable(@Nullable Object raw) {
    if (raw instanceof Double || raw instanceof Float) {
      return ((Number) raw).doubleValue() + 0.0;
    } else if (raw instanceof byte[] bytes) {
      return ByteBuffer.wrap(bytes);
    } else if (raw instanceof Object[] fields) {
      return comparable(Arrays.asList(fields));
    } else if (raw instanceof List<?> items) {
      return items.stream().map(CellReader::comparable).toList();
    } else if (raw instanceof Map<?, ?> map) {
      return comparable(List.of(map.keySet().toArray(), map.values().toArray()));
    }
    return raw;
  }
}
