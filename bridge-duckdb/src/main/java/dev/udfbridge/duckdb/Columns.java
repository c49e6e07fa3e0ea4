package dev.udfbridge.duckdb;

import dev.udfbridge.core.schema.ColumnNames;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The columns of several files, matched by name, in the order in which they first appear. */
final class Columns {
  private final List<String> names = new ArrayList<>();

  /** Adds a file's columns, and gives the position of each among all. */
  int[] add(List<String> file) {
    int[] positions = new int[file.size()];
    for (int i = 0; i < positions.length; i++) {
      positions[i] = find(file, i);
      if (positions[i] < 0) {
        positions[i] = names.size();
        names.add(file.get(i));
      }
    }
    return positions;
  }

  List<String> names() {
    return Collections.unmodifiableList(names);
  }

  private int find(List<String> file, int column) {
    String name = file.get(column);
    if (file.stream().filter(name::equalsIgnoreCase).count() == 1) {
      return names.contains(name) ? names.indexOf(name) : ColumnNames.find(names, name);
    }
    // The second column of a name goes with the other files' second column of exactly that name.
    int earlier = Collections.frequency(file.subList(0, column), name);
    for (int i = 0; i < names.size(); i++) {
      if (names.get(i).equals(name) && earlier-- == 0) {
        return i;
      }
    }
    return -1;
  }
}
