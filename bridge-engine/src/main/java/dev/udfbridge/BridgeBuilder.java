package dev.udfbridge;

import dev.udfbridge.core.memory.Budget;
import dev.udfbridge.core.memory.MemoryLimits;
import dev.udfbridge.core.pool.WorkerPool;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.engine.Engine;
import dev.udfbridge.engine.config.Settings;
import dev.udfbridge.engine.config.SparkExecutor;
import dev.udfbridge.engine.group.SpillSettings;
import dev.udfbridge.engine.run.Flow;
import dev.udfbridge.error.SetupException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;

/** The options of a {@link Bridge}. A value that makes no sense is a {@link SetupException}. */
public final class BridgeBuilder {
  private static final long MAX_BATCH_BYTES = 512L << 20;

  private int workers = Runtime.getRuntime().availableProcessors();
  private int workersPerJob = Integer.MAX_VALUE;
  private PythonEnvironment python =
      PythonEnvironment.active().orElse(PythonEnvironment.interpreter("python3"));
  private WorkerKind worker = WorkerKind.BRIDGE;
  private ZoneId zone = ZoneOffset.UTC;
  private PandasTypes pandasTypes = PandasTypes.SPARK;
  private int batchRows;
  private int inFlight = 16;
  private @Nullable Path profile;
  private long batchBytes = BatchLimit.DEFAULT.bytes();
  private @Nullable Duration timeout;
  private Duration startTimeout = Duration.ofMinutes(10);
  private Duration maxWait = Duration.ofMinutes(5);
  private Duration maxIdle = Duration.ofMinutes(10);
  private long spillBudget = 256L << 20;
  private Path spillFolder = Path.of(System.getProperty("java.io.tmpdir"));
  private boolean tcp;
  private long memoryCap;
  private CapKind capKind = CapKind.RESIDENT;
  private @Nullable Path cgroup;
  private @Nullable Budget budget;
  private long sparkAddressSpace;
  private long maxGrowth;
  private boolean recover;
  private MemoryLimits.@Nullable Listener sampler;
  private @Nullable BufferAllocator allocator;

  BridgeBuilder() {}

  /** How many Python processes work for one module at once. Default: the cores available. */
  public BridgeBuilder workers(int count) {
    workers = (int) positive(count, "The number of workers");
    return this;
  }

  /** The most workers that one step of one job spreads over. Default: all that are free. */
  public BridgeBuilder workersPerJob(int count) {
    workersPerJob = (int) positive(count, "The number of workers for a job");
    return this;
  }

  /** Default: {@link PythonEnvironment#active}, else {@code python3} on the PATH. */
  public BridgeBuilder python(PythonEnvironment environment) {
    python = environment;
    return this;
  }

  /** Default: our own worker. */
  public BridgeBuilder worker(WorkerKind kind) {
    worker = kind;
    return this;
  }

  /** The zone of the naive timestamps that functions get and give. Default: UTC. */
  public BridgeBuilder timeZone(ZoneId sessionZone) {
    zone = sessionZone;
    return this;
  }

  /** Default: {@link PandasTypes#SPARK}. */
  public BridgeBuilder pandasTypes(PandasTypes types) {
    pandasTypes = types;
    return this;
  }

  /** The rows in one batch. Default: 10,000, or fewer at the start and for large values. */
  public BridgeBuilder maxRecordsPerBatch(int rows) {
    batchRows = (int) positive(rows, "The number of records in a batch");
    return this;
  }

  /**
   * How many batches a worker is sent ahead, so that it never waits for Java. With one, on one
   * worker, no two phases of the bill overlap. Default: 16, and fewer if they are slow or large.
   */
  public BridgeBuilder batchesInFlight(int most) {
    inFlight = (int) positive(most, "The number of batches in flight");
    return this;
  }

  /**
   * Runs functions under Python's own profiler, which slows them. After each job {@code report}
   * holds, as text, where the time of all jobs so far went; beside it, with {@code .pstats} added
   * to its name, stands the raw profile. Only our own worker profiles.
   */
  public BridgeBuilder profileTo(Path report) {
    profile = report.toAbsolutePath();
    return this;
  }

  /** The size past which a batch has fewer rows, up to 512 MiB. Default: 64 MiB. */
  public BridgeBuilder maxBytesPerBatch(long bytes) {
    if (bytes > MAX_BATCH_BYTES) {
      throw new SetupException("A batch may hold at most " + (MAX_BATCH_BYTES >> 20) + " MiB.");
    }
    batchBytes = positive(bytes, "The size of a batch");
    return this;
  }

  /**
   * The longest time that a worker may spend on one batch or group, or on finishing. Start-up and
   * queueing do not count. Default: no limit.
   */
  public BridgeBuilder timeout(Duration limit) {
    timeout = positive(limit, "The timeout");
    return this;
  }

  /** The longest time that a worker may take to load its module. Default: 10 minutes. */
  public BridgeBuilder startTimeout(Duration limit) {
    startTimeout = positive(limit, "The start timeout");
    return this;
  }

  /** How long a job waits for its first worker while other jobs hold all. Default: 5 minutes. */
  public BridgeBuilder maxWait(Duration limit) {
    maxWait = positive(limit, "The wait for a worker");
    return this;
  }

  /** How long an unused worker is kept. Default: 10 minutes. */
  public BridgeBuilder maxIdle(Duration limit) {
    maxIdle = positive(limit, "The idle time");
    return this;
  }

  /**
   * The most memory that each worker may hold with its children. Past it the worker is killed, and
   * its job fails with a {@link dev.udfbridge.error.MemoryKillException}. Default: the pool's whole
   * budget.
   */
  public BridgeBuilder memoryCap(long bytes) {
    memoryCap = positive(bytes, "The memory cap");
    return this;
  }

  /** As {@link #memoryCap(long)}, for a size such as {@code 512m}. */
  public BridgeBuilder memoryCap(String size) {
    return memoryCap(Sizes.parse(size));
  }

  /** What the memory cap counts. {@link #build} refuses a kind that cannot be enforced here. */
  public BridgeBuilder capKind(CapKind kind) {
    capKind = kind;
    return this;
  }

  /**
   * The delegated group under which {@link CapKind#CGROUP} makes one for each worker. Default: the
   * JVM's own, from which the JVM then moves to a group just below.
   */
  public BridgeBuilder cgroup(Path folder) {
    cgroup = folder;
    return this;
  }

  /**
   * The most memory that all workers may hold together. Past it idle ones are ended, and then the
   * largest is killed. Default: what the container or machine leaves after the JVM's largest heap.
   */
  public BridgeBuilder memoryBudget(long bytes) {
    budget = new Budget(positive(bytes, "The memory budget"), "as set", true);
    return this;
  }

  /** As {@link #memoryBudget(long)}, for a size such as {@code 2g}. */
  public BridgeBuilder memoryBudget(String size) {
    return memoryBudget(Sizes.parse(size));
  }

  /**
   * Gives Python what one Spark executor's container would: sets the workers, the budget and any
   * cap on address space. Later calls override those.
   *
   * @param conf any of {@code spark.executor.}{@code memory}, {@code memoryOverhead}, {@code
   *     memoryOverheadFactor}, {@code minMemoryOverhead}, {@code pyspark.memory} and {@code cores},
   *     and {@code spark.task.cpus}; the prefix may be left out
   */
  public BridgeBuilder sparkExecutor(Map<String, String> conf) {
    SparkExecutor executor = SparkExecutor.of(conf);
    workers = executor.workers();
    budget = executor.budget();
    sparkAddressSpace = executor.addressSpace();
    return this;
  }

  /**
   * Whether a pipeline goes on after a memory kill, on a new worker and with batches of half the
   * size. Each result is given once, but the function is called again for some rows, so it should
   * have no side effects. Iterator, map and table functions are never retried. Default: no.
   */
  public BridgeBuilder recoverFromMemoryKills(boolean retry) {
    recover = retry;
    return this;
  }

  /**
   * How much memory a worker may keep from its jobs and still be lent again. Default: a quarter of
   * the room between an idle worker and its cap, or its share of the budget.
   */
  public BridgeBuilder maxWorkerGrowth(long bytes) {
    maxGrowth = positive(bytes, "The growth of a worker");
    return this;
  }

  /**
   * Tells {@code listener} of each poll of each lent worker, about every 5 ms. It runs on the
   * thread that enforces the limits, so it must return quickly.
   */
  public BridgeBuilder onMemorySample(Consumer<MemorySample> listener) {
    sampler = (pid, nanoTime, bytes) -> listener.accept(new MemorySample(pid, nanoTime, bytes));
    return this;
  }

  /** How much input one step holds in memory before it spills to disk. Default: 256 MiB. */
  public BridgeBuilder spillBudget(long bytes) {
    spillBudget = positive(bytes, "The spill budget");
    return this;
  }

  /** Where to spill. Default: {@code java.io.tmpdir}. */
  public BridgeBuilder spillFolder(Path folder) {
    spillFolder = folder;
    return this;
  }

  /** Whether to use loopback TCP, with a secret, even where Unix sockets work. Default: no. */
  public BridgeBuilder tcp(boolean always) {
    tcp = always;
    return this;
  }

  /** The allocator for all vectors. It stays the caller's, to close after the bridge. */
  public BridgeBuilder allocator(BufferAllocator memory) {
    allocator = memory;
    return this;
  }

  /** A bridge with no workers yet. The caller closes it. */
  public Bridge build() {
    BufferAllocator memory = allocator == null ? new RootAllocator() : allocator;
    return new Bridge(new Engine(settings(), memory));
  }

  private Settings settings() {
    return new Settings(
        new WorkerPool.Settings(workers, maxWait, maxIdle, tcp, memoryLimits()),
        Math.min(workers, workersPerJob),
        python.python,
        worker == WorkerKind.PYSPARK,
        Settings.pythonName(zone),
        pandasTypes,
        new BatchLimit(batchRows > 0 ? batchRows : BatchLimit.DEFAULT.rows(), batchBytes),
        new Flow(inFlight, batchRows == 0),
        profile,
        timeout,
        startTimeout,
        new SpillSettings(spillBudget, spillFolder),
        recover);
  }

  private MemoryLimits memoryLimits() {
    if (memoryCap == 0 && capKind != CapKind.RESIDENT) {
      throw new SetupException("A kind of cap was chosen, but no size. Set a memory cap too.");
    }
    if (cgroup != null && capKind != CapKind.CGROUP) {
      throw new SetupException(
          "A cgroup was named, but no cap uses it. Set the cap kind to cgroup.");
    }
    return new MemoryLimits(
        capKind == CapKind.RESIDENT ? memoryCap : 0,
        capKind == CapKind.ADDRESS_SPACE ? memoryCap : sparkAddressSpace,
        capKind == CapKind.CGROUP ? memoryCap : 0,
        cgroup,
        budget == null ? Budget.ofThisMachine() : budget,
        maxGrowth,
        sampler);
  }

  private static long positive(long value, String what) {
    if (value <= 0) {
      throw new SetupException(what + " must be above zero, not " + value + ".");
    }
    return value;
  }

  private static Duration positive(Duration value, String what) {
    if (value.isNegative() || value.isZero() || value.toDays() > 36_500) {
      throw new SetupException(what + " must be above zero and under a century.");
    }
    return value;
  }
}
