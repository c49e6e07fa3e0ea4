package dev.udfbridge;

/**
 * One poll of a worker that a job holds.
 *
 * @param worker its process id
 * @param nanoTime when, by {@link System#nanoTime}
 * @param bytes what it held with its children, mapped files aside
 */
public record MemorySample(long worker, long nanoTime, long bytes) {}
