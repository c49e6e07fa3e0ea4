package dev.udfbridge.engine.function;

import dev.udfbridge.core.schema.SparkJson;
import dev.udfbridge.core.value.JavaRows;
import dev.udfbridge.pickle.PickledCall;
import dev.udfbridge.types.DataType;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Prepares Java values to travel inside a command. */
public final class Constants {
  private Constants() {}

  /** A snapshot that unpickles as a row function would get the value. Containers may mix types. */
  public static @Nullable Object pickleable(@Nullable Object value) {
    if (value == null || value instanceof Boolean) {
      return value;
    } else if (value instanceof Collection<?> items) {
      return items.stream().map(Constants::pickleable).toList();
    } else if (value instanceof Map<?, ?> entries) {
      Map<@Nullable Object, @Nullable Object> copy = new LinkedHashMap<>();
      entries.forEach((key, item) -> copy.put(pickleable(key), pickleable(item)));
      return copy;
    }
    DataType type = JavaRows.typeOfValue(value);
    return PickledCall.of(
        Commands.MODULE, "revive", SparkJson.of(type), JavaRows.toRaw(value, type));
  }
}
