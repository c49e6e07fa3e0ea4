package dev.udfbridge.lab;

import dev.udfbridge.Mode;
import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.engine.run.EvalType;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.types.DataType;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * What the engine would send to a grouped function, as its plan tells.
 *
 * @param crossing for each input, the positions of the columns that cross
 * @param pandas whether the function gets pandas objects rather than pyarrow ones
 */
record GroupPlan(List<int[]> crossing, boolean pandas) {
  private static final String SENDS = ", sends ";
  private static final List<Mode> GROUPED =
      List.of(Mode.GROUPED_MAP, Mode.GROUPED_AGG, Mode.COGROUPED_MAP, Mode.WINDOW);

  /** Reads nothing from {@code inputs} but their columns. */
  static GroupPlan of(Workload workload, Inputs inputs) {
    Mode mode = inputs.bridge.modeOf(workload.udf);
    if (!GROUPED.contains(mode) && (mode != Mode.MAP || workload.keys.isEmpty())) {
      throw new SetupException(
          "%s runs in %s mode, which has no groups. Choose a grouped --mode and name the keys with --group-by, or size its batches with sweep."
              .formatted(workload.udf, mode));
    }
    String plan = inputs.plan(workload).explain();
    String[] lists = plan.substring(plan.indexOf(SENDS) + SENDS.length()).split("] and ", 2);
    return new GroupPlan(
        IntStream.range(0, inputs.sources.size())
            .mapToObj(i -> listed(inputs.sources.get(i).schema(), lists[i]))
            .toList(),
        GROUPED.stream().anyMatch(grouped -> isPandas(plan, grouped)));
  }

  private static boolean isPandas(String plan, Mode mode) {
    return Stream.of(false, true)
        .map(pulls -> EvalType.of(mode.toString(), EvalType.Container.PANDAS, pulls))
        .anyMatch(type -> plan.contains("eval type " + type.code() + SENDS));
  }

  private static int[] listed(List<Field> schema, String list) {
    return IntStream.range(0, schema.size()).filter(i -> isListed(schema.get(i), list)).toArray();
  }

  private static boolean isListed(Field field, String list) {
    try {
      var member = new DataType.Member(field.getName(), ArrowFields.typeOf(field));
      return Pattern.compile("(^\\[?|, )" + Pattern.quote(member.toString()) + "(, |]|$)")
          .matcher(list)
          .find();
    } catch (SetupException cannotCross) {
      return false;
    }
  }
}
