package dev.udfbridge.lab;

import dev.udfbridge.Bridge;
import dev.udfbridge.BridgeBuilder;
import dev.udfbridge.Pipeline;
import dev.udfbridge.Table;
import dev.udfbridge.core.process.Janitor;
import dev.udfbridge.core.process.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;

/** A workload's input held in memory for many bridges, so that no timing includes reading it. */
final class Bench implements AutoCloseable {
  /** The workload, reading from memory. It suits only the bridges of this bench. */
  final Workload workload;

  /** The bridge with the workload's own options. It may be closed early. */
  final Bridge home;

  /** The rows of both inputs. */
  final long rows;

  private final Deque<Runnable> closers = new ArrayDeque<>();

  Bench(Workload original) {
    home = original.builder().build();
    closers.push(home::close);
    try {
      Table input = hold(original.input.apply(home));
      Table second = original.second == null ? null : hold(original.second.apply(home));
      Workload held = original.reading(bridge -> bridge.from(input));
      workload = second == null ? held : held.with(bridge -> bridge.from(second));
      rows = input.rows() + (second == null ? 0 : second.rows());
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Runs a pipeline, and keeps its rows until this is closed. */
  Table hold(Pipeline pipeline) {
    Table table = pipeline.toTable();
    closers.push(table::close);
    return table;
  }

  /** A bridge that shares the input's memory. It ends with this bench, if not closed before. */
  Bridge build(BridgeBuilder builder) {
    Bridge bridge = builder.allocator(home.allocator()).build();
    closers.push(bridge::close);
    return bridge;
  }

  /** A private, empty file, which goes with this bench or with the JVM. */
  Path scratchFile() {
    try {
      Path file = Files.createTempFile("udf-bridge-", ".bin");
      closers.push(Janitor.watch(file)::close);
      return file;
    } catch (IOException e) {
      throw Workspace.failure(e);
    }
  }

  @Override
  public void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }
}
