package dev.udfbridge.cli;

import static dev.udfbridge.cli.Converters.given;

import dev.udfbridge.BridgeBuilder;
import dev.udfbridge.CapKind;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options that limit the workers' memory. */
final class MemoryOptions {
  @Option(
      names = "--memory-cap",
      paramLabel = "SIZE",
      converter = Converters.Size.class,
      description = "The most that each worker may hold, with its children. Default: the budget.")
  @Nullable Long cap;

  @Option(
      names = "--cap-kind",
      paramLabel = "KIND",
      converter = Kind.class,
      description = "resident (the default), address-space as in Spark, or cgroup.")
  CapKind kind = CapKind.RESIDENT;

  @Option(
      names = "--cgroup",
      paramLabel = "PATH",
      description = "The delegated cgroup v2 group for that kind. Default: this process's own.")
  @Nullable Path cgroup;

  @Option(
      names = "--memory-budget",
      paramLabel = "SIZE",
      converter = Converters.Size.class,
      description =
          "The most that all workers may hold together. Default: what the container or machine"
              + " leaves after the JVM.")
  @Nullable Long budget;

  @Option(
      names = "--conf",
      paramLabel = "KEY=VALUE",
      description =
          "Model a Spark executor's container: spark.executor.memory, .memoryOverhead,"
              + " .pyspark.memory, .cores. May be repeated.")
  @Nullable Map<String, String> executor;

  @Option(
      names = "--max-worker-growth",
      paramLabel = "SIZE",
      converter = Converters.Size.class,
      description =
          "Replace a worker that keeps more from its jobs. Default: a quarter of its room.")
  @Nullable Long growth;

  @Option(
      names = "--recover",
      description = "After a memory kill, halve the batch and go on. Calls the function again.")
  boolean recover;

  void applyTo(BridgeBuilder builder) {
    given(builder, executor, BridgeBuilder::sparkExecutor);
    given(builder, cap, BridgeBuilder::memoryCap);
    given(builder, cgroup, BridgeBuilder::cgroup);
    given(builder, budget, BridgeBuilder::memoryBudget);
    given(builder, growth, BridgeBuilder::maxWorkerGrowth);
    builder.capKind(kind).recoverFromMemoryKills(recover);
  }

  static final class Kind implements ITypeConverter<CapKind> {
    @Override
    public CapKind convert(String text) {
      try {
        return CapKind.valueOf(text.toUpperCase(Locale.ROOT).replace('-', '_'));
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(
            "'" + text + "' is no kind of cap, as resident, address-space and cgroup are");
      }
    }
  }
}
