package dev.udfbridge.core.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries what a worker prints to the log, line by line, and keeps the end of it for error
 * messages. A line is cut at a fixed length, so memory stays bounded whatever is printed.
 */
final class WorkerOutput {
  private static final Logger LOG = LoggerFactory.getLogger("dev.udfbridge.python");
  private static final int MAX_LINE = 8192;
  private static final int TAIL = 2000;

  private final Process process;
  private final StringBuilder line = new StringBuilder();
  private final StringBuilder tail = new StringBuilder();
  private final CountDownLatch ended = new CountDownLatch(1);

  WorkerOutput(Process process) {
    this.process = process;
    Thread reader = new Thread(this::read, "udf-bridge-output-" + process.pid());
    reader.setDaemon(true);
    reader.start();
  }

  private void read() {
    char[] chunk = new char[MAX_LINE];
    try (Reader in = new InputStreamReader(process.getInputStream(), UTF_8)) {
      for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
        remember(chunk, count);
        for (int i = 0; i < count; i++) {
          accept(chunk[i]);
        }
      }
    } catch (IOException e) {
      LOG.debug("Lost the output of worker {}", process.pid(), e);
    } finally {
      if (!line.isEmpty()) {
        logLine();
      }
      ended.countDown();
    }
  }

  private void accept(char c) {
    if (c != '\n') {
      line.append(c);
    }
    if (c == '\n' || line.length() == MAX_LINE) {
      logLine();
    }
  }

  private void logLine() {
    LOG.info("[worker {}] {}", process.pid(), line.toString());
    line.setLength(0);
  }

  private synchronized void remember(char[] chunk, int count) {
    tail.append(chunk, 0, count);
    tail.delete(0, Math.max(0, tail.length() - TAIL));
  }

  /** Waits a moment for the last words of a worker that has ended. */
  void awaitEnd() {
    Processes.uninterruptibly(Duration.ofSeconds(1), n -> ended.await(n, TimeUnit.NANOSECONDS));
  }

  synchronized String tail() {
    return tail.toString().strip();
  }
}
