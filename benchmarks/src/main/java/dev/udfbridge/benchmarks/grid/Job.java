package dev.udfbridge.benchmarks.grid;

import java.util.concurrent.Callable;
import org.apache.arrow.vector.ipc.ArrowReader;

/** A cell with its input ready: what is timed, and the same work with its result kept. */
record Job(Callable<?> run, Callable<ArrowReader> result) {}
