package dev.udfbridge.lab;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link GroupSurvey} found.
 *
 * @param idleWorkerBytes measured, with the function's file loaded
 * @param groupsOverCap among all groups, not only the largest
 * @param largest in descending order of memory
 */
public record GroupsReport(
    String function,
    List<String> keys,
    long rows,
    long groups,
    long idleWorkerBytes,
    @Nullable Long memoryCapBytes,
    long groupsOverCap,
    List<Group> largest)
    implements Report {

  /**
   * @param key such as {@code shop='york', day=3}
   * @param dataBytes the Arrow size of the columns that cross
   * @param workerBytes the estimated peak of a worker whose function only holds the group
   */
  public record Group(String key, long rows, long dataBytes, long workerBytes) {}

  Page page() {
    List<Page.Block> blocks = new ArrayList<>();
    if (!largest.isEmpty()) {
      long cap = memoryCapBytes == null ? 0 : memoryCapBytes;
      var chart = Map.of("idle", idleWorkerBytes, "cap", cap, "groups", largest);
      blocks.add(new Page.Chart("The worker that would get each group", "groups", chart));
      var headings = List.of("Group", "Rows", "Share", "Data", "Worker, estimated", "");
      blocks.add(
          new Page.Grid(
              "The largest groups",
              headings,
              largest.stream().map(this::line).toList(),
              List.of(1, 2, 3, 4)));
      blocks.add(new Page.Note(method()));
    }
    return new Page("The groups of " + function, lead(), blocks);
  }

  private List<String> line(Group group) {
    return List.of(
        Values.shortened(group.key),
        Figures.count(group.rows),
        Figures.percent((double) group.rows / rows),
        Figures.bytes(group.dataBytes),
        Figures.bytes(group.workerBytes),
        memoryCapBytes != null && group.workerBytes > memoryCapBytes ? "over the cap" : "");
  }

  private String lead() {
    if (largest.isEmpty()) {
      return "The input has no rows.";
    }
    String lead =
        "%s in %s, %s a group on average. The largest would need a worker of about %s."
            .formatted(
                Figures.count(rows, "row"),
                Figures.count(groups, "group"),
                Figures.brief((double) rows / groups),
                Figures.bytes(largest.get(0).workerBytes));
    if (memoryCapBytes == null) {
      return lead;
    }
    String cap = Figures.bytes(memoryCapBytes);
    return groupsOverCap == 0
        ? lead + " None is over the cap of " + cap + "."
        : "%s %s would pass the cap of %s: raise it, send fewer columns with --args, group by a finer key, or take the group as an iterator."
            .formatted(lead, Figures.count(groupsOverCap, "group"), cap);
  }

  private String method() {
    return ("The function was not called. Each estimate is an idle worker (%s, measured), %s to start work, %d times the group's data"
            + " (as it arrives, joined into one piece, and as a frame), and a Python object for each value that pandas holds as one."
            + " What the function allocates or returns comes on top. A function that takes an iterator needs less.")
        .formatted(
            Figures.bytes(idleWorkerBytes),
            Figures.bytes(GroupSurvey.FIRST_BATCH_BYTES),
            GroupSurvey.COPIES);
  }
}
