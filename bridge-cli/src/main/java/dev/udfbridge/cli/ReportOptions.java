package dev.udfbridge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.udfbridge.error.StorageException;
import dev.udfbridge.lab.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where an experiment's findings go. */
final class ReportOptions {
  @Option(names = "--json", paramLabel = "FILE", description = "Write the findings as JSON.")
  @Nullable Path json;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Write one self-contained page with charts.")
  @Nullable Path html;

  /** Checks the files, runs the experiment, and prints and writes its report. */
  <R extends Report> R publish(JobOptions job, Supplier<R> experiment) {
    check(json, job);
    check(html, job);
    R report;
    try {
      report = experiment.get();
    } finally {
      Console.status("");
    }
    System.out.writeBytes(report.text().getBytes(UTF_8));
    System.out.flush();
    write(json, report::json);
    write(html, report::html);
    return report;
  }

  static void progress(String message) {
    if (Console.isTerminal(2)) {
      Console.status(message);
    }
  }

  /** Fails now if the file could not be written afterwards, or should not be. */
  static void check(@Nullable Path file, JobOptions job) {
    if (file == null) {
      return;
    }
    Path folder = file.toAbsolutePath().resolveSibling("");
    if (!Files.isDirectory(folder)) {
      throw new StorageException("The folder of " + file + " does not exist. Make it first.");
    } else if (Files.isDirectory(file) || !Files.isWritable(Files.exists(file) ? file : folder)) {
      throw new StorageException("Cannot write a file at " + file + ". Choose another path.");
    } else if (Stream.of(job.input, job.function.second).anyMatch(in -> isSame(file, in))) {
      throw new StorageException(file + " is the input. Write the report to another file.");
    }
  }

  static void write(@Nullable Path file, Supplier<String> content) {
    try {
      if (file != null) {
        Files.write(file, content.get().getBytes(UTF_8));
      }
    } catch (IOException e) {
      throw new StorageException("Cannot write " + file + ": " + e + ". Choose another path.", e);
    }
  }

  private static boolean isSame(Path file, @Nullable String input) {
    try {
      return input != null && Files.isSameFile(file, Path.of(input));
    } catch (IOException eitherIsMissing) {
      return false;
    }
  }
}
