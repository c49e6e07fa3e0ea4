package dev.udfbridge.error;

/**
 * A worker was killed for passing a memory limit. The same job would die again: send smaller
 * batches, use fewer workers or raise the limit, as the report suggests.
 */
public final class MemoryKillException extends BridgeException {
  private final DeathReport report;

  public MemoryKillException(Site site, String problem, DeathReport report) {
    super(site, problem, null);
    this.report = report;
  }

  /** What the message says, as data. */
  public DeathReport report() {
    return report;
  }

  @Override
  public int exitStatus() {
    return 137;
  }
}
