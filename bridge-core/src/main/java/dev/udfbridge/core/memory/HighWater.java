package dev.udfbridge.core.memory;

import static dev.udfbridge.core.memory.Bytes.MIB;

import java.util.function.BooleanSupplier;

/**
 * Finds the peaks that fall between two readings, from the kernel's high-water mark.
 *
 * <p>The mark includes mapped files, so the most seen of those is taken off. That is sound while
 * they only grow with the libraries that are loaded. A mapped data file may have been larger than
 * any reading saw: then the mark is set aside, as a missed spike is better than a wrongful kill.
 */
final class HighWater {
  private static final long TOLERANCE = 16 * MIB;

  private final BooleanSupplier reset;
  private Status first = Status.NONE;
  private long mostFiles;
  private long staleMark;
  private boolean filesComeAndGo;

  /** {@code reset} asks the kernel to lower the mark to what is resident, and says if it did. */
  HighWater(BooleanSupplier reset) {
    this.reset = reset;
  }

  /** Forgets the peaks before {@code now}. */
  void begin(Status now) {
    filesComeAndGo = false;
    restart(now);
  }

  private void restart(Status now) {
    first = now;
    mostFiles = now.files();
    boolean stale = now.mark() > now.held() + now.files() + MIB;
    staleMark = stale && !reset.getAsBoolean() ? now.mark() : 0;
  }

  /** The most that the process is known to have held lately. */
  long peak(Status now) {
    mostFiles = Math.max(mostFiles, now.files());
    filesComeAndGo |= mostFiles - now.files() > TOLERANCE;
    long newLibraries = Math.max(0, now.libraries() - first.libraries());
    if (now.files() - first.files() - newLibraries > TOLERANCE) {
      restart(now);
      return now.held();
    }
    boolean telling = !filesComeAndGo && now.mark() != staleMark;
    return Math.max(now.held(), telling ? now.mark() - mostFiles : 0);
  }
}
