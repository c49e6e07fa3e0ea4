package dev.udfbridge.core.pool;

import dev.udfbridge.core.memory.Overrun;
import java.time.Duration;

/** Why we killed a worker. */
public sealed interface Verdict {
  /** It spent longer than {@code limit} on one batch or group, or on finishing. */
  record TimedOut(Duration limit) implements Verdict {}

  /** It did not load its function within {@code limit}. */
  record NeverReady(Duration limit) implements Verdict {}

  /** It passed a memory limit. */
  record OverMemory(Overrun overrun) implements Verdict {}

  /** It broke the protocol. */
  record Garbled(String problem) implements Verdict {}

  /** Its job or its pool was ended; {@code reason} is a sentence. */
  record Cancelled(String reason) implements Verdict {}
}
