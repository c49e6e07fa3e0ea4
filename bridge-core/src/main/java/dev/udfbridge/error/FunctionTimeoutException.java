package dev.udfbridge.error;

/** The function ran past its time limit: allow more time, or give it less to do at once. */
public final class FunctionTimeoutException extends BridgeException {
  public FunctionTimeoutException(Site site, String problem) {
    super(site, problem, null);
  }

  @Override
  public int exitStatus() {
    return 124;
  }
}
