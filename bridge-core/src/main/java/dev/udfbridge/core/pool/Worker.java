package dev.udfbridge.core.pool;

import dev.udfbridge.core.memory.Gauge;
import dev.udfbridge.core.memory.MemoryWatcher;
import dev.udfbridge.core.memory.Overrun;
import dev.udfbridge.core.net.Connection;
import dev.udfbridge.core.net.Transport;
import dev.udfbridge.core.process.Launch;
import dev.udfbridge.core.process.WorkerProcess;
import dev.udfbridge.core.process.Workspace;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A Python process and its socket. It may still be starting. */
public final class Worker {
  private final Launch launch;
  private final Connection connection;
  private final WorkerProcess process;
  private final Gauge gauge;
  private final AtomicReference<Verdict> verdict = new AtomicReference<>();
  private final AtomicBoolean lent = new AtomicBoolean();

  Worker(
      Launch launch, String name, Workspace workspace, Transport transport, MemoryWatcher watcher) {
    this.launch = launch;
    Transport.Endpoint endpoint =
        transport.listen(workspace.resolve(name + ".sock"), launch.stock());
    connection = endpoint.connection();
    MemoryWatcher.Watched watched;
    try {
      watched =
          watcher.start(
              limits ->
                  new WorkerProcess(launch, workspace, name, merge(limits, endpoint.address())),
              this::killForMemory,
              connection::close);
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
    process = watched.process();
    gauge = watched.gauge();
    process.onExit(connection::onProcessExit);
  }

  private static Map<String, String> merge(Map<String, String> some, Map<String, String> more) {
    Map<String, String> all = new HashMap<>(some);
    all.putAll(more);
    return all;
  }

  public Launch launch() {
    return launch;
  }

  public Connection connection() {
    return connection;
  }

  public WorkerProcess process() {
    return process;
  }

  public Gauge gauge() {
    return gauge;
  }

  /** Records why, then kills, so that whoever sees the death also sees the reason. Any thread. */
  public void kill(Verdict why) {
    verdict.compareAndSet(null, why);
    process.kill();
  }

  private void killForMemory(Overrun overrun) {
    verdict.compareAndSet(null, new Verdict.OverMemory(overrun));
    process.killAtOnce();
  }

  /** Why we killed this worker, or null if we did not. */
  public @Nullable Verdict verdict() {
    return verdict.get();
  }

  /** True once only. */
  boolean takeFirstLoan() {
    return !lent.getAndSet(true);
  }

  boolean isUsable() {
    return verdict.get() == null && process.isAlive() && connection.isQuiet() && !gauge.hasGrown();
  }

  /** An idle worker exits when its socket closes, and so flushes the files its function wrote. */
  void end() {
    connection.close();
    process.end(connection.connected() ? Duration.ofSeconds(2) : Duration.ZERO);
    gauge.close();
  }
}
