package dev.udfbridge;

/**
 * A bridge's workers at one moment.
 *
 * @param heldWorkers those that run a job, or that an open function keeps
 * @param idleWorkers those that wait in the pool
 * @param startedWorkers how many were ever started. A steady rise means that workers are dying.
 * @param waitingJobs the pipelines that wait for their first worker
 * @param queuedCalls the typed calls that wait for a worker; a long list counts once for each batch
 */
public record PoolStats(
    int heldWorkers, int idleWorkers, long startedWorkers, int waitingJobs, int queuedCalls) {}
