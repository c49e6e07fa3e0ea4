package dev.udfbridge.engine.call;

import dev.udfbridge.core.value.JavaRows;
import dev.udfbridge.engine.function.ModuleSpec;
import dev.udfbridge.engine.function.UdfSpec;
import dev.udfbridge.error.SetupException;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** An interface whose methods call a module's functions. */
public final class Binding implements InvocationHandler {
  private final Class<?> type;
  private final Map<Method, Invoker> invokers = new HashMap<>();

  private Binding(Class<?> type) {
    this.type = type;
  }

  public static <T> T of(Calls calls, Class<T> type, ModuleSpec module, Invoker.Options options) {
    if (!type.isInterface()) {
      throw new SetupException(type.getName() + " is no interface. Bind one, or use function.");
    }
    Binding binding = new Binding(type);
    List<String> defined = calls.engine.catalog.namesIn(module);
    try {
      for (Method method : type.getMethods()) {
        if (binding.callsPython(method)) {
          UdfSpec udf = new UdfSpec(module, functionName(method.getName(), defined), null);
          binding.invokers.put(method, new Invoker(calls, udf, shape(method), options, true));
        }
      }
      return type.cast(
          Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, binding));
    } catch (RuntimeException e) {
      binding.close();
      throw e;
    }
  }

  private boolean callsPython(Method method) {
    boolean ofObject =
        Arrays.stream(Object.class.getMethods())
            .anyMatch(
                own ->
                    own.getName().equals(method.getName())
                        && Arrays.equals(own.getParameterTypes(), method.getParameterTypes()));
    return Modifier.isAbstract(method.getModifiers()) && !ofObject && !isClose(method);
  }

  private boolean isClose(Method method) {
    return AutoCloseable.class.isAssignableFrom(type)
        && method.getName().equals("close")
        && method.getParameterCount() == 0;
  }

  private static String functionName(String method, List<String> defined) {
    String snake = JavaRows.snakeCase(method);
    return defined.contains(method) && !defined.contains(snake) ? method : snake;
  }

  private static Shape shape(Method method) {
    Type result = method.getGenericReturnType();
    if (isAsync(method)) {
      result =
          result instanceof ParameterizedType of ? of.getActualTypeArguments()[0] : Object.class;
    }
    return new Shape(List.of(method.getGenericParameterTypes()), result, true);
  }

  private static boolean isAsync(Method method) {
    Class<?> result = method.getReturnType();
    return result == CompletableFuture.class
        || result == CompletionStage.class
        || result == Future.class;
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given)
      throws Throwable {
    Object[] arguments = given == null ? new Object[0] : given;
    Invoker invoker = invokers.get(method);
    if (invoker != null) {
      return isAsync(method) ? invoker.callAsync(arguments) : invoker.call(arguments);
    } else if (isClose(method)) {
      close();
      return null;
    } else if (method.isDefault()) {
      return invokeDefault(proxy, method, arguments);
    }
    return switch (method.getName()) {
      case "equals" -> proxy == arguments[0];
      case "hashCode" -> System.identityHashCode(proxy);
      default -> type.getSimpleName() + " in Python";
    };
  }

  /** The JDK's own way refuses an interface that is not public. */
  private static Object invokeDefault(Object proxy, Method method, Object[] arguments)
      throws Throwable {
    Class<?> owner = method.getDeclaringClass();
    if (Modifier.isPublic(owner.getModifiers())) {
      return InvocationHandler.invokeDefault(proxy, method, arguments);
    }
    return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
        .unreflectSpecial(method, owner)
        .asFixedArity()
        .bindTo(proxy)
        .invokeWithArguments(arguments);
  }

  private void close() {
    invokers.values().forEach(Invoker::close);
  }
}
