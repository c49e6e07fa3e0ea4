package dev.udfbridge.core.memory;

import static dev.udfbridge.core.memory.ProcFile.kibibytes;

import java.util.regex.Pattern;

/**
 * One reading of {@code /proc/PID/status}, in bytes. All are 0 for a process that has ended.
 *
 * @param held resident memory that the kernel cannot drop: anonymous and shared
 * @param files resident pages of mapped files, for which no container kills
 * @param mark the most that the two have come to together, since the mark was last reset
 * @param libraries the code of shared libraries, resident or not
 * @param reserved private writable address space, touched or not
 */
record Status(long held, long files, long mark, long libraries, long reserved) {
  static final Status NONE = new Status(0, 0, 0, 0, 0);

  /** In the mask of pending signals, SIGKILL is the low bit of the third digit from the right. */
  private static final Pattern KILLED = Pattern.compile("\nShdPnd:\\s*\\w*[13579bdf]\\w\\w\n");

  static boolean isKilled(String text) {
    return KILLED.matcher(text).find();
  }

  static Status parse(String text) {
    return new Status(
        kibibytes(text, "\nRssAnon:") + kibibytes(text, "\nRssShmem:"),
        kibibytes(text, "\nRssFile:"),
        kibibytes(text, "\nVmHWM:"),
        kibibytes(text, "\nVmLib:"),
        kibibytes(text, "\nVmData:"));
  }
}
