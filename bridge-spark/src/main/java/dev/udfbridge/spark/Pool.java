package dev.udfbridge.spark;

import dev.udfbridge.Bridge;
import dev.udfbridge.core.process.Workspace;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;

/**
 * This JVM's workers, shared by all its tasks, and the folder that their code is unpacked in.
 *
 * <p>Workers and folder die with the JVM, which on an executor is all that is needed; the driver's
 * go with its context. A pool has fixed options. When a job brings others, it gets a new pool, and
 * the old one closes after its last task.
 */
final class Pool {
  // The class's lock guards these, and each pool's count of loans.
  private static final Map<Options, Pool> OPEN = new HashMap<>();
  private static final Set<SparkContext> WATCHED = Collections.newSetFromMap(new WeakHashMap<>());

  private final Options options;
  private final Bridge bridge;
  private final Workspace folder;
  private int loans;
  private boolean latest;

  private Pool(Options options) {
    this.options = options;
    bridge = options.newBridge();
    try {
      folder = new Workspace();
    } catch (RuntimeException e) {
      bridge.close();
      throw e;
    }
  }

  /** The caller closes the loan, once. */
  static synchronized Loan borrow(Options options) {
    Pool pool = OPEN.computeIfAbsent(options, Pool::new);
    pool.loans++;
    OPEN.values().forEach(each -> each.latest = each == pool);
    closeUnused();
    return pool.new Loan();
  }

  static synchronized void closeWith(SparkContext context) {
    if (WATCHED.add(context)) {
      context.addSparkListener(
          new SparkListener() {
            @Override
            public void onApplicationEnd(SparkListenerApplicationEnd end) {
              closeAll();
            }
          });
    }
  }

  private static synchronized void giveBack(Pool pool) {
    pool.loans--;
    closeUnused();
  }

  private static void closeUnused() {
    close(OPEN.values().stream().filter(pool -> pool.loans == 0 && !pool.latest).toList());
  }

  private static synchronized void closeAll() {
    close(new ArrayList<>(OPEN.values()));
  }

  private static void close(List<Pool> pools) {
    for (Pool pool : pools) {
      OPEN.remove(pool.options);
      pool.bridge.close();
      pool.folder.close();
    }
  }

  /** Keeps the pool open. */
  final class Loan implements AutoCloseable {
    Options options() {
      return options;
    }

    Bridge bridge() {
      return bridge;
    }

    Workspace folder() {
      return folder;
    }

    @Override
    public void close() {
      giveBack(Pool.this);
    }
  }
}
