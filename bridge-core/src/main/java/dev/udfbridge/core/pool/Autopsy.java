package dev.udfbridge.core.pool;

import dev.udfbridge.core.memory.Overrun;
import dev.udfbridge.core.process.WorkerProcess;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.FunctionTimeoutException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.Site;
import dev.udfbridge.error.WorkerCrashException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns a dead worker's verdict, exit status and last words into the exception for its job. */
public final class Autopsy {
  private static final int SIGKILL = 9;
  private static final Map<Integer, String> SIGNALS =
      Map.ofEntries(
          Map.entry(1, "SIGHUP"),
          Map.entry(2, "SIGINT"),
          Map.entry(3, "SIGQUIT"),
          Map.entry(4, "SIGILL"),
          Map.entry(5, "SIGTRAP"),
          Map.entry(6, "SIGABRT"),
          Map.entry(7, "SIGBUS"),
          Map.entry(8, "SIGFPE"),
          Map.entry(SIGKILL, "SIGKILL"),
          Map.entry(10, "SIGUSR1"),
          Map.entry(11, "SIGSEGV"),
          Map.entry(12, "SIGUSR2"),
          Map.entry(13, "SIGPIPE"),
          Map.entry(14, "SIGALRM"),
          Map.entry(15, "SIGTERM"),
          Map.entry(24, "SIGXCPU"),
          Map.entry(25, "SIGXFSZ"));

  private Autopsy() {}

  /** Waits for the worker's end, and gives the limit that it died for, if it did. */
  public static @Nullable Overrun overrun(Worker worker) {
    if (worker.process().awaitExit(Duration.ofSeconds(3)).isEmpty()) {
      worker.kill(new Verdict.Garbled("it closed its socket and kept running"));
    }
    Verdict verdict = worker.verdict();
    if (verdict instanceof Verdict.OverMemory over) {
      return over.overrun();
    }
    return verdict == null ? worker.gauge().killedByKernel() : null;
  }

  /**
   * The failure for a worker that has no {@link #overrun}. {@code site} is what it was working on.
   */
  public static BridgeException of(Worker worker, Site site) {
    WorkerProcess process = worker.process();
    int status = process.awaitExit(Duration.ofSeconds(3)).orElse(128 + SIGKILL);
    Verdict verdict = worker.verdict();
    String stack = section("Where it was", process.stack());
    if (verdict instanceof Verdict.Cancelled cancelled) {
      return new CancelledException(site + ": " + cancelled.reason() + stack);
    } else if (verdict instanceof Verdict.TimedOut late) {
      return new FunctionTimeoutException(
          site,
          "it ran past the timeout of %s, so worker %d was killed.%s%nRaise the timeout, or send fewer rows in a batch."
              .formatted(seconds(late.limit()), process.pid(), stack));
    } else if (verdict instanceof Verdict.NeverReady late) {
      return new SetupException(
          "%s: its code did not load within %s.%s%nMove slow work out of the module's top level, or raise the start timeout."
              .formatted(site, seconds(late.limit()), stack));
    }
    String evidence = stack + section("The end of its output", process.lastOutput());
    if (verdict instanceof Verdict.Garbled garbled) {
      return garbled(site, status, garbled.problem() + "." + evidence);
    } else if (!worker.connection().connected() && status <= 128) {
      return new SetupException(
          "The interpreter %s could not start a worker: it %s.%s%nName a working Python 3.10 or later with --python or UDF_BRIDGE_PYTHON."
              .formatted(worker.launch().python(), ending(status), evidence));
    }
    String advice = advice(status) + worker.gauge().limits().addressSpaceHint();
    return new WorkerCrashException(
        site,
        status,
        "worker %d %s.%s%n%s".formatted(process.pid(), ending(status), evidence, advice));
  }

  /** The failure for malformed results from a worker whose task has ended, and that lives on. */
  public static BridgeException garbled(Site site, String problem) {
    return garbled(site, 0, problem + ".");
  }

  private static BridgeException garbled(Site site, int status, String problem) {
    return new WorkerCrashException(
        site,
        status,
        "its worker broke the protocol: %s%nCheck that the function leaves the worker's socket alone, and that a forked child does not return from it."
            .formatted(problem));
  }

  /** Java cannot tell a signal from an exit code of 128 plus its number, so both are given. */
  private static String ending(int status) {
    String signal = SIGNALS.get(status - 128);
    return signal == null
        ? "ended itself with exit code " + status
        : "died of " + signal + " (exit status " + status + ")";
  }

  private static String advice(int status) {
    if (status == 128 + SIGKILL) {
      return "UDF Bridge did not send that signal. If nobody else did, the kernel may have run out"
          + " of memory: look in its log, or set a memory cap to find out.";
    }
    return SIGNALS.containsKey(status - 128)
        ? "Unless someone sent that signal, native code crashed: try the same rows in plain Python."
        : "Look for os._exit, or a native library's exit, in the function.";
  }

  private static String section(String title, String text) {
    return text.isEmpty() ? "" : "\n" + title + ":\n" + text.indent(2).stripTrailing();
  }

  private static String seconds(Duration duration) {
    return BigDecimal.valueOf(duration.toMillis(), 3).stripTrailingZeros().toPlainString() + " s";
  }
}
