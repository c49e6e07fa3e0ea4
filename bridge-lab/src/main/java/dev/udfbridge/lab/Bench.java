package dev.udfbridge.lab;

import dev.udfbridge.Bridge;
import dev.udfbridge.BridgeBuilder;
import dev.udfbridge.Pipeline;
import dev.udfbridge.Table;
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

  /** A job that can run many times, given a variant of {@link #workload}. */
  static Pipeline job(Workload held, Bridge bridge) {
    return held.on(
        held.input.apply(bridge), held.second == null ? null : held.second.apply(bridge));
  }

  @Override
  public void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }
}
