package dev.udfbridge;

import java.time.Duration;
import java.util.Map;

/**
 * What one run of a pipeline did, whether or not it succeeded.
 *
 * @param batches the batches sent to workers
 * @param wallTime from the first row read to the last result decoded
 * @param peakWorkerBytes the most memory that one worker held during this run, with its children
 *     and mapped files aside
 * @param memoryKills the workers killed for memory, whether or not the run recovered
 * @param bill the time in each phase, summed over workers. Phases overlap, so their sum may exceed
 *     the wall time.
 */
public record JobStats(
    long rowsIn,
    long rowsOut,
    long batches,
    Duration wallTime,
    long bytesSent,
    long bytesReceived,
    long spilledBytes,
    long peakWorkerBytes,
    int memoryKills,
    Map<Phase, Duration> bill) {

  /** A part of a job's time, in the order of the data's way. */
  public enum Phase {
    /** Starting workers and loading functions. */
    START_UP,
    /** Reading the input. */
    SOURCE,
    /** Sorting rows into groups. */
    GROUPING,
    /** Encoding arguments in Java. */
    JAVA_ENCODE,
    /** The workers' reading from and writing to their sockets. */
    TRANSFER,
    /** Making Python values of the arguments. */
    PYTHON_DECODE,
    /** The function itself. */
    FUNCTION,
    /** Checking and encoding results in Python. */
    PYTHON_ENCODE,
    /** Decoding results in Java. */
    JAVA_DECODE,
    /** The caller's own work between two batches of the result, such as writing them. */
    SINK,
    /** Java waiting while no worker works, as threads and processes wake each other. */
    WAITING
  }
}
