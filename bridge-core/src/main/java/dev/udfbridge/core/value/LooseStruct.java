package dev.udfbridge.core.value;

import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A struct from a List or an array by position, or from a Row or a Map by name. */
final class LooseStruct implements Encoders.Present {
  private final List<String> names;
  private final List<Encoders.Encoder> fields;

  LooseStruct(DataType.Struct struct, String path) {
    names = struct.names();
    fields =
        struct.members().stream()
            .map(member -> Encoders.of(JavaType.OBJECT, member.type(), path + "." + member.name()))
            .toList();
  }

  @Override
  public void write(Object value, CellWriter out) {
    @Nullable Object[] values = inOrder(value, out);
    out.requireFields(value, values.length);
    for (int i = 0; i < values.length; i++) {
      fields.get(i).write(values[i], out.children().get(i));
    }
    out.endNested();
  }

  private @Nullable Object[] inOrder(Object value, CellWriter out) {
    if (value instanceof Row row) {
      boolean ordered = row.names().equals(names);
      return ordered ? row.values().toArray() : byName(row.names(), row.values(), value, out);
    } else if (value instanceof Map<?, ?> map) {
      return byName(new ArrayList<>(map.keySet()), new ArrayList<>(map.values()), value, out);
    }
    return value instanceof List<?> list ? list.toArray() : (Object[]) value;
  }

  // A field that is left out is NULL. A value with no field would be lost, so it is an error.
  private @Nullable Object[] byName(List<?> keys, List<?> values, Object whole, CellWriter out) {
    @Nullable Object[] ordered = new Object[names.size()];
    boolean[] taken = new boolean[names.size()];
    for (int i = 0; i < keys.size(); i++) {
      int field = keys.get(i) instanceof String name ? ColumnNames.find(names, name) : -1;
      if (field < 0 || taken[field]) {
        String key = Wording.shorten(String.valueOf(keys.get(i)));
        throw out.misfit(whole, "no field is left for " + key + ". Remove it, or declare it.");
      }
      taken[field] = true;
      ordered[field] = values.get(i);
    }
    return ordered;
  }
}
