package dev.udfbridge.lab;

import dev.udfbridge.Bridge;
import dev.udfbridge.Pipeline;
import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.core.vector.ArrowSources;
import dev.udfbridge.core.vector.BatchSource;
import java.util.ArrayList;
import java.util.List;

/** A workload's one or two inputs, open to be read once. Closing this closes those left unread. */
final class Inputs implements AutoCloseable {
  final Bridge bridge;
  final List<BatchSource> sources = new ArrayList<>();

  Inputs(Workload workload, Bridge bridge) {
    this.bridge = bridge;
    sources.add(open(workload.input.apply(bridge), bridge));
    try {
      if (workload.second != null) {
        sources.add(open(workload.second.apply(bridge), bridge));
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Starts a run. The caller closes the source. */
  static BatchSource open(Pipeline rows, Bridge bridge) {
    return ArrowSources.of(rows.toArrow(), bridge.allocator());
  }

  /** A pipeline whose one run closes {@code source}. */
  static Pipeline from(BatchSource source, Bridge bridge) {
    return bridge.from(ArrowSources.reader(source, bridge.allocator()));
  }

  List<String> columns() {
    return ColumnNames.of(sources.get(0).schema());
  }

  /** The job on these inputs. */
  Pipeline job(Workload workload) {
    return job(workload, sources);
  }

  /** The job on inputs with the same columns and no rows, to look at its plan. */
  Pipeline plan(Workload workload) {
    return job(
        workload,
        sources.stream()
            .map(input -> ArrowSources.of(input.schema(), List.of(), bridge.allocator()))
            .toList());
  }

  private Pipeline job(Workload workload, List<BatchSource> inputs) {
    return workload.on(
        from(inputs.get(0), bridge), inputs.size() > 1 ? from(inputs.get(1), bridge) : null);
  }

  @Override
  public void close() {
    sources.forEach(BatchSource::close);
  }
}
