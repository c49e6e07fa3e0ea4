package dev.udfbridge.error;

/** The Python function raised an exception: mend the function, or the input that it was given. */
public final class FunctionException extends BridgeException {
  private final String pythonType;
  private final String traceback;

  public FunctionException(Site site, String pythonType, String traceback) {
    super(
        site,
        "it raised %s.%n%s%nMend the function, or the input that it cannot handle."
            .formatted(pythonType, traceback.strip()),
        null);
    this.pythonType = pythonType;
    this.traceback = traceback;
  }

  /** The name of the Python exception's class, such as {@code KeyError}. */
  public String pythonType() {
    return pythonType;
  }

  /** The Python traceback, without the worker's own frames. */
  public String traceback() {
    return traceback;
  }

  @Override
  public int exitStatus() {
    return 1;
  }
}
