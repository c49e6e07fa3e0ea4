package dev.udfbridge.core.value;

import dev.udfbridge.error.SetupException;
import java.lang.invoke.MethodType;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A Java type with its variables and wildcards resolved. What is unknown is Object.
 *
 * @param arguments the type arguments, or an array's component
 */
record JavaType(Class<?> raw, List<JavaType> arguments) {
  static final JavaType OBJECT = new JavaType(Object.class, List.of());

  static JavaType of(Type type) {
    return OBJECT.resolve(type);
  }

  /** A type that is written inside this one, and may use its variables. */
  JavaType resolve(Type type) {
    if (type instanceof Class<?> plain) {
      return new JavaType(
          plain, plain.isArray() ? List.of(of(plain.getComponentType())) : List.of());
    } else if (type instanceof ParameterizedType generic) {
      return new JavaType(
          (Class<?>) generic.getRawType(),
          Arrays.stream(generic.getActualTypeArguments()).map(this::resolve).toList());
    } else if (type instanceof GenericArrayType array) {
      JavaType component = resolve(array.getGenericComponentType());
      return new JavaType(component.raw.arrayType(), List.of(component));
    } else if (type instanceof WildcardType wildcard) {
      return resolve(wildcard.getUpperBounds()[0]);
    }
    TypeVariable<?> variable = (TypeVariable<?>) type;
    int index = Arrays.asList(raw.getTypeParameters()).indexOf(variable);
    if (index >= 0 && index < arguments.size()) {
      return arguments.get(index);
    }
    // A bound may name its own variable, so its arguments are left out.
    Type bound = variable.getBounds()[0];
    return resolve(bound instanceof ParameterizedType generic ? generic.getRawType() : bound);
  }

  /** The class of this type's values as objects. */
  Class<?> boxed() {
    return MethodType.methodType(raw).wrap().returnType();
  }

  /** What an Optional of any kind holds, or null if this is none. */
  @Nullable JavaType optionalContent() {
    if (raw == OptionalInt.class) {
      return of(Integer.class);
    } else if (raw == OptionalLong.class) {
      return of(Long.class);
    } else if (raw == OptionalDouble.class) {
      return of(Double.class);
    }
    return raw == Optional.class ? argument(0) : null;
  }

  boolean isSequence() {
    return raw.isArray() || raw == Iterable.class || Collection.class.isAssignableFrom(raw);
  }

  boolean isMap() {
    return Map.class.isAssignableFrom(raw);
  }

  /** A sequence's element, or a map's key (0) or value (1). */
  JavaType argument(int index) {
    // Another library's container may order its arguments in any way.
    boolean known = raw.isArray() || raw.getName().startsWith("java.");
    return known && index < arguments.size() ? arguments.get(index) : OBJECT;
  }

  /** The error for a pairing that no value could make work. */
  SetupException cannot(String what, String path, String advice) {
    return new SetupException(
        "The Java type %s%s cannot %s. %s"
            .formatted(this, path.isEmpty() ? "" : " at " + path, what, advice));
  }

  @Override
  public String toString() {
    if (raw.isArray() || arguments.isEmpty()) {
      return raw.getSimpleName();
    }
    return arguments.stream()
        .map(JavaType::toString)
        .collect(Collectors.joining(", ", raw.getSimpleName() + "<", ">"));
  }
}
