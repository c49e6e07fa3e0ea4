package dev.udfbridge.engine.run;

import static dev.udfbridge.engine.run.EvalType.Container.ARROW_ROWS;
import static dev.udfbridge.engine.run.EvalType.Container.PANDAS;
import static dev.udfbridge.engine.run.EvalType.Container.PICKLED_ROWS;
import static dev.udfbridge.engine.run.EvalType.Container.PYARROW;
import static dev.udfbridge.engine.run.EvalType.Trait.GROUPS;
import static dev.udfbridge.engine.run.EvalType.Trait.KEY_LAYOUT;
import static dev.udfbridge.engine.run.EvalType.Trait.LATERAL;
import static dev.udfbridge.engine.run.EvalType.Trait.PULLS;
import static dev.udfbridge.engine.run.EvalType.Trait.SEVERAL;
import static dev.udfbridge.engine.run.EvalType.Trait.STRUCT_IN;
import static dev.udfbridge.engine.run.EvalType.Trait.TABLE;
import static dev.udfbridge.engine.run.EvalType.Trait.UNMATCHED;

import java.util.List;
import java.util.Set;

/**
 * One of Spark's ways to call Python. Everything that differs between them stands in this table.
 *
 * @param code Spark's number for it
 * @param mode the mode, as the command spells it
 * @param node the name of Spark's plan node
 */
public record EvalType(int code, String mode, Container container, String node, Set<Trait> traits) {
  /** What the function gets, and so how its data travels. */
  public enum Container {
    PICKLED_ROWS,
    ARROW_ROWS,
    PANDAS,
    PYARROW
  }

  /** How an eval type differs from a row function. */
  public enum Trait {
    /** Several functions can share a crossing. */
    SEVERAL,
    /** The function pulls its batches from an iterator. */
    PULLS,
    /** The input is a series of groups. */
    GROUPS,
    /** In place of arguments, the function is told which columns are keys and which values. */
    KEY_LAYOUT,
    /** The input columns travel inside one struct column. */
    STRUCT_IN,
    /** The results are any number of rows that match no input row. */
    UNMATCHED,
    /** The results are any number of rows for each input row. */
    LATERAL,
    /** The function is a class. */
    TABLE
  }

  // spotless:off
  private static final List<EvalType> ALL = List.of(
      row(100, "row",           PICKLED_ROWS, "BatchEvalPython",         SEVERAL),
      row(101, "row",           ARROW_ROWS,   "ArrowEvalPython",         SEVERAL),
      row(200, "scalar",        PANDAS,       "ArrowEvalPython",         SEVERAL),
      row(250, "scalar",        PYARROW,      "ArrowEvalPython",         SEVERAL),
      row(204, "iterator",      PANDAS,       "ArrowEvalPython",         PULLS),
      row(251, "iterator",      PYARROW,      "ArrowEvalPython",         PULLS),
      row(205, "map",           PANDAS,       "MapInPandas",             PULLS, UNMATCHED, STRUCT_IN),
      row(207, "map",           PYARROW,      "MapInArrow",              PULLS, UNMATCHED, STRUCT_IN),
      row(201, "grouped-map",   PANDAS,       "FlatMapGroupsInPandas",   GROUPS, UNMATCHED, KEY_LAYOUT),
      row(216, "grouped-map",   PANDAS,       "FlatMapGroupsInPandas",   GROUPS, UNMATCHED, KEY_LAYOUT, PULLS),
      row(209, "grouped-map",   PYARROW,      "FlatMapGroupsInArrow",    GROUPS, UNMATCHED, KEY_LAYOUT, STRUCT_IN),
      row(215, "grouped-map",   PYARROW,      "FlatMapGroupsInArrow",    GROUPS, UNMATCHED, KEY_LAYOUT, STRUCT_IN, PULLS),
      row(206, "cogrouped-map", PANDAS,       "FlatMapCoGroupsInPandas", GROUPS, UNMATCHED, KEY_LAYOUT),
      row(210, "cogrouped-map", PYARROW,      "FlatMapCoGroupsInArrow",  GROUPS, UNMATCHED, KEY_LAYOUT),
      row(202, "grouped-agg",   PANDAS,       "ArrowAggregatePython",    GROUPS, SEVERAL),
      row(217, "grouped-agg",   PANDAS,       "ArrowAggregatePython",    GROUPS, SEVERAL, PULLS),
      row(252, "grouped-agg",   PYARROW,      "ArrowAggregatePython",    GROUPS, SEVERAL),
      row(254, "grouped-agg",   PYARROW,      "ArrowAggregatePython",    GROUPS, SEVERAL, PULLS),
      row(203, "window",        PANDAS,       "ArrowWindowPython",       GROUPS, SEVERAL),
      row(253, "window",        PYARROW,      "ArrowWindowPython",       GROUPS, SEVERAL),
      row(300, "table",         PICKLED_ROWS, "BatchEvalPythonUDTF",     TABLE, LATERAL),
      row(301, "table",         ARROW_ROWS,   "ArrowEvalPythonUDTF",     TABLE, LATERAL),
      row(302, "table",         PYARROW,      "ArrowEvalPythonUDTF",     TABLE, UNMATCHED));
  // spotless:on

  /** The eval type for a mode. {@code pulls} chooses only where a mode has both forms. */
  public static EvalType of(String mode, Container container, boolean pulls) {
    List<EvalType> forms =
        ALL.stream().filter(type -> type.mode.equals(mode) && type.container == container).toList();
    return forms.stream().filter(type -> type.has(PULLS) == pulls).findAny().orElse(forms.get(0));
  }

  public static List<String> nodeNames() {
    return ALL.stream().map(EvalType::node).distinct().toList();
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  public boolean isPickled() {
    return container == PICKLED_ROWS;
  }

  /** Whether the function is called for each row, and never sees a batch. */
  boolean takesRows() {
    return container == PICKLED_ROWS || container == ARROW_ROWS;
  }

  /** Whether a function returns rows of a table, which travel inside one struct column. */
  public boolean returnsTable() {
    return has(UNMATCHED) || has(LATERAL);
  }

  private static EvalType row(
      int code, String mode, Container container, String node, Trait... traits) {
    return new EvalType(code, mode, container, node, Set.of(traits));
  }
}
