package dev.udfbridge.error;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A job failed. Each subclass stands for one thing that the caller would do next, so branch on the
 * class and never on the text.
 */
public abstract class BridgeException extends RuntimeException {
  private final @Nullable Site site;

  BridgeException(@Nullable Site site, String problem, @Nullable Throwable cause) {
    super(site == null ? problem : site + ": " + problem, cause);
    this.site = site;
  }

  /** The function that was running, and the row or group it was on, where the failure has one. */
  public Optional<Site> site() {
    return Optional.ofNullable(site);
  }

  /** The status that the {@code udf-bridge} command exits with for this failure. */
  public abstract int exitStatus();
}
