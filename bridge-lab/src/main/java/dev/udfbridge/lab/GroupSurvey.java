package dev.udfbridge.lab;

import dev.udfbridge.Bridge;
import dev.udfbridge.Mode;
import dev.udfbridge.Transfer;
import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.core.vector.BatchView;
import dev.udfbridge.core.vector.MappedSource;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.lab.GroupWalk.Weight;
import dev.udfbridge.lab.GroupsReport.Group;
import dev.udfbridge.types.DataType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Finds a grouped job's largest groups, and estimates the memory of the worker that would get each.
 * The function's file is loaded, to learn its columns and an idle worker's size, but the function
 * is never called. The input streams through in bounded memory.
 */
public final class GroupSurvey {
  private static final int MOST_SHOWN = 1000;

  /** The pieces that arrive, the whole that they are joined into, and the frame made of that. */
  static final int COPIES = 3;

  /** What a worker gains with its first batch, however small: modules, buffers and allocators. */
  static final long FIRST_BATCH_BYTES = 12 << 20;

  private static final List<Mode> GROUPED =
      List.of(Mode.GROUPED_MAP, Mode.GROUPED_AGG, Mode.COGROUPED_MAP, Mode.WINDOW);

  private static final String MAJOR_VERSION =
      """
      from importlib.metadata import version

      def major(package) -> int:
          return int(version(package).split(".")[0])
      """;

  /** An input's keys and then its other crossing columns, with the walk's view of their groups. */
  private record Input(List<Field> schema, GroupWalk.Side side) {}

  private final Workload workload;
  private int top = 10;
  private @Nullable Long cap;

  private GroupSurvey(Workload workload) {
    this.workload = workload;
  }

  public static GroupSurvey of(Workload workload) {
    return new GroupSurvey(workload);
  }

  /** How many groups to list, up to 1,000. Default: 10. */
  public GroupSurvey top(int count) {
    top = Limits.within(count, 1, MOST_SHOWN, "The number of groups to list");
    return this;
  }

  /** A cap to hold the estimates against. It replaces the workload's, and kills nothing. */
  public GroupSurvey memoryCap(long bytes) {
    cap = Limits.cap(bytes);
    return this;
  }

  /**
   * Reads the input once.
   *
   * @throws SetupException if the job could not start, or has no groups
   */
  public GroupsReport run() {
    AtomicLong idle = new AtomicLong();
    try (Bridge bridge =
        (cap == null ? workload : workload.uncapped())
            .builder()
            .workers(1)
            .onMemorySample(sample -> idle.accumulateAndGet(sample.bytes(), Math::max))
            .build()) {
      bridge.warmUp(workload.udf);
      requireGroups(bridge.modeOf(workload.udf));
      return survey(bridge, idle.get());
    }
  }

  private GroupsReport survey(Bridge bridge, long idle) {
    try (Inputs open = new Inputs(workload, bridge);
        GroupWalk walk = new GroupWalk()) {
      Transfer sent = open.plan(workload).transfers().get(0);
      FrameSize frames = sent.pandas() ? new FrameSize(hasArrowStrings(bridge)) : null;
      List<Input> inputs = new ArrayList<>();
      for (int i = 0; i < open.sources.size(); i++) {
        inputs.add(group(open.sources.get(i), sent.columns().get(i), frames, walk, bridge));
      }
      return tally(walk, inputs, idle, bridge);
    }
  }

  private void requireGroups(Mode mode) {
    if (!GROUPED.contains(mode) && (mode != Mode.MAP || workload.keys.isEmpty())) {
      throw new SetupException(
          "%s runs in %s mode, which has no groups. Choose a grouped --mode and name the keys with --group-by, or size its batches with sweep."
              .formatted(workload.udf, mode));
    }
  }

  private boolean hasArrowStrings(Bridge bridge) {
    return Scripts.call(bridge, workload.udf, MAJOR_VERSION, "major", "pandas", Long.class) >= 3;
  }

  private Input group(
      BatchSource rows,
      List<Integer> sent,
      @Nullable FrameSize frames,
      GroupWalk walk,
      Bridge bridge) {
    List<String> names = ColumnNames.of(rows.schema());
    IntStream keys = workload.keys.stream().mapToInt(key -> ColumnNames.require(names, key));
    // A window also sends its frames' bounds, which are no columns of the input.
    IntStream crossing = sent.stream().mapToInt(i -> i).filter(i -> i < names.size());
    int[] kept = IntStream.concat(keys, crossing).toArray();
    List<Field> schema = ArrowFields.select(rows.schema(), kept);
    int keyCount = workload.keys.size();
    BatchSource narrow = new MappedSource(rows, schema, batch -> batch.select(kept));
    var groups =
        workload.grouping(bridge.allocator()).group(narrow, IntStream.range(0, keyCount).toArray());
    List<DataType> types = schema.stream().skip(keyCount).map(ArrowFields::typeOf).toList();
    return new Input(schema, walk.add(groups, batch -> scale(batch, types, frames)));
  }

  /** Weighs the last columns of {@code batch}, which have these types. */
  private static GroupWalk.Scale scale(
      Batch batch, List<DataType> types, @Nullable FrameSize frames) {
    int[] columns = IntStream.range(batch.width() - types.size(), batch.width()).toArray();
    try (Batch crossing = batch.select(columns)) {
      BatchView view = new BatchView(crossing);
      return (start, length) -> {
        long objects = 0;
        for (int i = 0; frames != null && i < types.size(); i++) {
          objects += frames.of(types.get(i), view.column(i), start, start + length);
        }
        return new Weight(view.bits(start, length), objects);
      };
    }
  }

  private GroupsReport tally(GroupWalk walk, List<Input> inputs, long idle, Bridge bridge) {
    Comparator<Group> bySize = Comparator.comparingLong(Group::workerBytes);
    PriorityQueue<Group> largest = new PriorityQueue<>(bySize);
    long groups = 0;
    long allRows = 0;
    long overCap = 0;
    while (walk.next()) {
      long rows = 0;
      Weight weight = Weight.NONE;
      for (Input input : inputs) {
        rows += input.side.rows();
        weight = weight.plus(input.side.weight());
      }
      long data = (weight.arrowBits() + 7) / 8;
      long worker = idle + FIRST_BATCH_BYTES + COPIES * data + weight.objectBytes();
      if (largest.size() < top || worker > largest.element().workerBytes()) {
        largest.add(new Group(key(inputs, bridge), rows, data, worker));
      }
      if (largest.size() > top) {
        largest.remove();
      }
      groups++;
      allRows += rows;
      overCap += cap != null && worker > cap ? 1 : 0;
    }
    List<Group> listed = largest.stream().sorted(bySize.reversed()).toList();
    return new GroupsReport(
        workload.udf.name(), workload.keys, allRows, groups, idle, cap, overCap, listed);
  }

  private String key(List<Input> inputs, Bridge bridge) {
    Input input = inputs.stream().filter(each -> each.side.rows() > 0).findFirst().orElseThrow();
    int count = workload.keys.size();
    List<String> values =
        Values.literals(
            input.schema, input.side.batch(), input.side.row(), count, bridge.allocator());
    return count == 0
        ? "(all rows)"
        : IntStream.range(0, count)
            .mapToObj(i -> input.schema.get(i).getName() + "=" + values.get(i))
            .collect(Collectors.joining(", "));
  }
}
