package dev.udfbridge.error;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Where a job failed.
 *
 * @param function the function's name; several, joined by commas, if the culprit is unknown
 * @param mode the mode as the command spells it, such as {@code grouped-map}
 * @param firstRow the first row under suspicion, counted from 0 in the step's input, or -1
 * @param rows how many rows are under suspicion: 1 for a known row, else its batch's, or 0
 * @param group the key of the group as text, such as {@code shop='york'}
 */
public record Site(String function, String mode, long firstRow, long rows, @Nullable String group)
    implements Serializable {

  /** A site that names no row and no group. */
  public Site(String function, String mode) {
    this(function, mode, -1, 0, null);
  }

  /** This site, narrowed to a range of rows. */
  public Site atRows(long first, long count) {
    return new Site(function, mode, first, count, group);
  }

  /** This site, narrowed to a group. */
  public Site inGroup(String key) {
    return new Site(function, mode, firstRow, rows, key);
  }

  @Override
  public String toString() {
    String text = function + " (" + mode + " mode) failed";
    if (group != null) {
      text += " in group " + group;
    }
    if (rows == 1) {
      text += " at row " + firstRow;
    } else if (rows > 1) {
      text += " in rows " + firstRow + " to " + (firstRow + rows - 1);
    }
    return text;
  }
}
