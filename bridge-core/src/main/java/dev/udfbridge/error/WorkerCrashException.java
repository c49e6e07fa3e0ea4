package dev.udfbridge.error;

/**
 * A worker crashed, ended itself, broke the protocol or was killed by someone else. The next job
 * gets a new worker, so a retry may work if the cause lay outside the function.
 */
public final class WorkerCrashException extends BridgeException {
  private final int workerStatus;

  public WorkerCrashException(Site site, int workerStatus, String problem) {
    super(site, problem, null);
    this.workerStatus = workerStatus;
  }

  /** The worker's exit code, or 128 plus the number of the signal that ended it. */
  public int workerStatus() {
    return workerStatus;
  }

  @Override
  public int exitStatus() {
    return 3;
  }
}
