package dev.udfbridge.engine.run;

/** The running totals of one job. Only the thread that drives the job touches them. */
public final class Meter {
  public long rowsIn;
  public long batches;
  public long bytesSent;
  public long bytesReceived;
  public long spilledBytes;
  public long peakWorkerBytes;

  /** When the first row was read, by {@link System#nanoTime}; 0 until then. */
  public long firstRead;

  public long startUpNanos;
  public long groupingNanos;
  public long javaEncodeNanos;
  public long transferNanos;
  public long pythonDecodeNanos;
  public long functionNanos;
  public long pythonEncodeNanos;
  public long javaDecodeNanos;
  public long waitingNanos;
}
