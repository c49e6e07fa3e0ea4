package dev.udfbridge.engine.run;

import dev.udfbridge.error.Site;
import java.util.ArrayDeque;
import java.util.Objects;

/**
 * The parcels that one worker may still be working on. It turns the worker's own count of rows and
 * groups into rows of the input and keys.
 */
final class Ledger implements AutoCloseable {
  private final ArrayDeque<Parcel> parcels = new ArrayDeque<>();
  private long rows;
  private long groups;
  private int unanswered;

  /** Takes ownership of {@code parcel}, whose input ends at {@code end} in the task. */
  void add(Parcel parcel, long end) {
    Parcel last = parcels.peekLast();
    if (last != null && last.open) {
      parcel.earlierRows = last.earlierRows + Objects.requireNonNull(last.keys).rows();
      parcel.earlierSize = last.earlierSize + last.size;
    }
    parcel.end = end;
    parcel.taskRow = rows;
    parcel.taskGroup = groups;
    rows += parcel.rows;
    groups += parcel.endedGroups();
    unanswered += parcel.open ? 0 : 1;
    parcels.add(parcel);
  }

  /** Lends the parcels, oldest first. */
  Iterable<Parcel> parcels() {
    return parcels;
  }

  long rows() {
    return rows;
  }

  /** The parcels that still await results; the pieces of one group count once. */
  int unanswered() {
    return unanswered;
  }

  /** Notes that all of a parcel's results have been passed on. */
  void answer(Parcel parcel) {
    parcel.answered = true;
    unanswered -= parcel.open ? 0 : 1;
    if (parcel.held != null) {
      parcel.held.close();
    }
  }

  /** Drops the answered parcels that end by {@code consumed}. The last may yet name a group. */
  void forget(long consumed) {
    while (parcels.size() > 1 && parcels.element().answered && parcels.element().end <= consumed) {
      parcels.remove().close();
    }
  }

  /** Narrows a site to some rows of the task, as far as they lie in one parcel. */
  Site atRows(Site site, long first, long count) {
    for (Parcel parcel : parcels) {
      long offset = first - parcel.taskRow;
      if (count > 0 && parcel.keys == null && offset >= 0 && offset < parcel.rows) {
        return site.atRows(parcel.firstRow + offset, Math.min(count, parcel.rows - offset));
      }
    }
    return site;
  }

  /** Narrows a site to the first parcel that the worker has not finished. */
  Site afterByte(Site site, long consumed) {
    for (Parcel parcel : parcels) {
      if (parcel.end > consumed) {
        return atRows(site, parcel.taskRow, parcel.rows);
      }
    }
    return site;
  }

  /** Narrows a site to a group of the task. */
  Site inGroup(Site site, long group) {
    for (Parcel parcel : parcels) {
      long index = group - parcel.taskGroup;
      if (parcel.keys != null && index >= 0 && index < parcel.keys.count()) {
        return site.inGroup(parcel.keys.name((int) index));
      }
    }
    return site;
  }

  @Override
  public void close() {
    parcels.forEach(Parcel::close);
    parcels.clear();
  }
}
