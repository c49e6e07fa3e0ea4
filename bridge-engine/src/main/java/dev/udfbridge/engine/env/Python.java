package dev.udfbridge.engine.env;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A command that starts Python; or, with {@code requirements}, a managed environment. */
public record Python(String command, @Nullable Requirements requirements) implements Serializable {
  /** The command that starts Python. For a managed environment this may take minutes. */
  public String resolve() {
    return requirements == null ? command : inCache(requirements).interpreter().toString();
  }

  private static ManagedEnvironment inCache(Requirements requirements) {
    return new ManagedEnvironment(requirements, ManagedEnvironment.defaultCache());
  }

  @Override
  public String toString() {
    return requirements == null ? command : inCache(requirements).toString();
  }
}
