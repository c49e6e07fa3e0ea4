package dev.udfbridge.benchmarks;

import dev.udfbridge.Bridge;
import dev.udfbridge.CallOptions;
import dev.udfbridge.Outcome;
import dev.udfbridge.PythonModule;
import dev.udfbridge.UdfFunction;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.FunctionException;
import dev.udfbridge.error.WorkerCrashException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Calls a function from 32 threads while killing its own workers at random, and checks every answer
 * and what is left behind. Linux only. Arguments: the seconds to run (600), and each thread's mean
 * pause between calls in milliseconds (0). It exits with 1 if a check fails.
 */
public final class Soak {
  private static final int THREADS = 32;
  private static final Duration HANG = Duration.ofSeconds(60);
  private static final String CODE =
      """
      import time
      def triple(x):
          time.sleep(0.001)
          if x % 101 == 0:
              raise ValueError(f"refused <{x}>")
          return 3 * x
      """;

  private record Usage(
      long threads,
      long descriptors,
      long processes,
      long heapKib,
      long arrowBytes,
      long residentMib) {}

  private final Bridge bridge = Bridge.builder().workers(2).tcp(true).build();
  private final UdfFunction<Long, Long> triple =
      bridge.function(
          PythonModule.source(CODE).udf("triple"),
          Long.class,
          Long.class,
          CallOptions.defaults().warmedUp());
  private final Map<String, LongAdder> counts = new ConcurrentHashMap<>();
  private final AtomicLong longest = new AtomicLong();
  private volatile boolean stopping;

  private Soak() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    int seconds = args.length > 0 ? Integer.parseInt(args[0]) : 600;
    int pause = args.length > 1 ? Integer.parseInt(args[1]) : 0;
    boolean passed = new Soak().run(Duration.ofSeconds(seconds), pause);
    System.out.println(passed ? "Passed" : "FAILED");
    System.exit(passed ? 0 : 1);
  }

  private boolean run(Duration length, int pause) throws IOException, InterruptedException {
    ExecutorService callers = Executors.newFixedThreadPool(THREADS);
    IntStream.range(0, THREADS).forEach(id -> callers.execute(() -> keepCalling(id, pause)));
    List<Usage> samples = new ArrayList<>();
    for (int tenth = 1; tenth <= 10; tenth++) {
      killFor(length.dividedBy(10));
      samples.add(usage());
      System.out.println(samples.get(tenth - 1));
    }
    stopping = true;
    callers.shutdown();
    boolean ended = callers.awaitTermination(HANG.toSeconds(), TimeUnit.SECONDS);
    long closing = System.nanoTime();
    bridge.close();
    long left = ProcessHandle.current().descendants().count();
    System.out.printf(
        "%s%nThe longest call took %d ms, and close %d ms. %d processes are left.%n",
        new TreeMap<>(counts),
        longest.get() / 1_000_000,
        (System.nanoTime() - closing) / 1_000_000,
        left);
    boolean right = !counts.containsKey("wrong") && longest.get() < HANG.toNanos();
    return ended && right && left == 0 && isFlat(samples.get(1), samples.get(9));
  }

  /** The slack allows for a worker that is just being replaced, and for pools' idle threads. */
  private static boolean isFlat(Usage early, Usage late) {
    return late.threads <= early.threads + 8
        && late.descriptors <= early.descriptors + 10
        && late.processes <= early.processes + 4
        && late.heapKib <= early.heapKib + 4096
        && late.arrowBytes <= early.arrowBytes + (1 << 20);
  }

  private void keepCalling(int id, int pause) {
    Random random = new Random(id);
    while (!stopping) {
      long began = System.nanoTime();
      try {
        callOnce(random.nextInt(10), random.nextInt(1_000_000));
      } catch (RuntimeException e) {
        e.printStackTrace(System.out);
        count("wrong");
      }
      longest.accumulateAndGet(System.nanoTime() - began, Math::max);
      LockSupport.parkNanos(random.nextLong(2_000_000L * pause + 1));
    }
  }

  private void callOnce(int kind, long x) {
    count("calls");
    if (kind == 0) {
      triple.tryAll(LongStream.range(x, x + 20).boxed().toList()).forEach(this::check);
      return;
    }
    try {
      check(new Outcome<>(x, kind < 3 ? triple.applyAsync(x).join() : triple.apply(x), null));
    } catch (BridgeException e) {
      check(new Outcome<>(x, null, e));
    } catch (CompletionException e) {
      check(new Outcome<>(x, null, (BridgeException) Objects.requireNonNull(e.getCause())));
    }
  }

  private void check(Outcome<Long, Long> outcome) {
    long x = Objects.requireNonNull(outcome.input());
    BridgeException error = outcome.error();
    if (error == null && x % 101 != 0 && Objects.equals(outcome.value(), 3 * x)) {
      count("right values");
    } else if (error instanceof FunctionException e && e.traceback().contains("<" + x + ">")) {
      count("own errors");
    } else if (error instanceof WorkerCrashException) {
      count("crash errors");
    } else {
      System.out.println(outcome);
      count("wrong");
    }
  }

  private void killFor(Duration length) throws InterruptedException {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    long end = System.nanoTime() + length.toNanos();
    for (long left; (left = (end - System.nanoTime()) / 1_000_000) > 0; ) {
      Thread.sleep(Math.min(left, random.nextLong(4_000)));
      List<ProcessHandle> workers =
          ProcessHandle.current()
              .children()
              .filter(child -> child.info().command().orElse("").contains("python"))
              .toList();
      if (!workers.isEmpty() && workers.get(random.nextInt(workers.size())).destroyForcibly()) {
        count("kills");
      }
    }
  }

  private Usage usage() throws IOException, InterruptedException {
    Thread.sleep(1_000); // For the last worker that was killed to be replaced.
    System.gc();
    String pages = Files.readString(Path.of("/proc/self/statm")).split(" ", -1)[1];
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      return new Usage(
          ManagementFactory.getThreadMXBean().getThreadCount(),
          descriptors.count(),
          ProcessHandle.current().descendants().count(),
          ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 10,
          bridge.allocator().getAllocatedMemory(),
          Long.parseLong(pages) >> 8);
    }
  }

  private void count(String what) {
    counts.computeIfAbsent(what, key -> new LongAdder()).increment();
  }
}
