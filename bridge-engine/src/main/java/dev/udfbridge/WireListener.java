package dev.udfbridge;

/**
 * Sees the bytes that pass between Java and the workers. It slows a job, and is meant for study.
 */
@FunctionalInterface
public interface WireListener {
  /**
   * Called from several threads, but in order for each worker and direction. Bytes come in the
   * pieces in which they were written or read, which need not be whole messages.
   *
   * @param worker the worker's process id
   * @param toWorker whether Java sent them
   */
  void bytes(long worker, boolean toWorker, byte[] bytes);
}
