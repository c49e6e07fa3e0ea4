package dev.udfbridge.duckdb;

import dev.udfbridge.error.SetupException;
import java.time.DateTimeException;
import java.time.ZoneId;

/** Time zones as users name them. */
final class Zones {
  private Zones() {}

  static ZoneId parse(String name) {
    try {
      return ZoneId.of(name);
    } catch (DateTimeException e) {
      throw new SetupException(
          "--time-zone %s is unknown. Try a name such as UTC or Europe/Paris.".formatted(name), e);
    }
  }
}
