package dev.udfbridge.core.value;

import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.error.SetupException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The components of a record class as columns, and handles to take it apart and make it. */
final class RecordType {
  private static final MethodType OBJECT_TO_OBJECT = MethodType.genericMethodType(1);

  /** A handle is compiled anew for each instance, so those of a class are made once. */
  private static final ClassValue<Handles> HANDLES =
      new ClassValue<>() {
        @Override
        protected Handles computeValue(Class<?> record) {
          return Handles.of(record);
        }
      };

  /** One component; {@code column} is its name in snake_case. */
  record Component(String name, String column, JavaType type, MethodHandle accessor) {
    @Nullable Object of(Object record) {
      return invoke(accessor, record);
    }
  }

  private record Handles(List<MethodHandle> accessors, MethodHandle constructor) {
    static Handles of(Class<?> record) {
      RecordComponent[] parts = record.getRecordComponents();
      Class<?>[] classes =
          Arrays.stream(parts).map(RecordComponent::getType).toArray(Class<?>[]::new);
      MethodHandles.Lookup lookup = MethodHandles.lookup();
      try {
        List<MethodHandle> accessors = new ArrayList<>();
        for (RecordComponent part : parts) {
          accessors.add(lookup.unreflect(open(part.getAccessor())).asType(OBJECT_TO_OBJECT));
        }
        return new Handles(
            accessors,
            lookup
                .unreflectConstructor(open(record.getDeclaredConstructor(classes)))
                .asSpreader(Object[].class, parts.length)
                .asType(OBJECT_TO_OBJECT));
      } catch (ReflectiveOperationException e) {
        throw new SetupException(
            "The record %s is closed to reflection. Open the package %s in its module-info.java."
                .formatted(record.getSimpleName(), record.getPackageName()),
            e);
      }
    }
  }

  private final JavaType type;
  private final List<Component> components = new ArrayList<>();
  private final MethodHandle constructor;

  RecordType(JavaType type) {
    this.type = type;
    Handles handles = HANDLES.get(type.raw());
    constructor = handles.constructor;
    for (RecordComponent part : type.raw().getRecordComponents()) {
      MethodHandle accessor = handles.accessors.get(components.size());
      JavaType partType = type.resolve(part.getGenericType());
      components.add(new Component(part.getName(), snake(part.getName()), partType, accessor));
    }
  }

  List<Component> components() {
    return components;
  }

  Object create(@Nullable Object[] values) {
    return invoke(constructor, values);
  }

  /**
   * The column of each component: by its exact name, else in snake_case, else ignoring case.
   *
   * @throws SetupException if a component has none
   */
  int[] match(List<String> columns) {
    return components.stream().mapToInt(component -> match(component, columns)).toArray();
  }

  private int match(Component component, List<String> columns) {
    List<String> names = List.of(component.name, component.column);
    String exact = names.stream().filter(columns::contains).findFirst().orElse(component.name);
    int index = ColumnNames.find(columns, exact);
    index = index >= 0 ? index : ColumnNames.find(columns, component.column);
    if (index < 0) {
      throw new SetupException(
          "%s.%s needs a column called %s, but the columns are: %s. Rename one of the two."
              .formatted(type, component.name, component.column, String.join(", ", columns)));
    }
    return index;
  }

  static String snake(String name) {
    return name.replaceAll("(?<=[\\p{Ll}\\d])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll})", "_")
        .toLowerCase(Locale.ROOT);
  }

  // If this fails, the lookup reports it.
  private static <T extends AccessibleObject> T open(T member) {
    member.trySetAccessible();
    return member;
  }

  private static Object invoke(MethodHandle handle, Object argument) {
    try {
      return handle.invokeExact(argument);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new UndeclaredThrowableException(e);
    }
  }
}
