package dev.udfbridge.engine.run;

import dev.udfbridge.core.memory.Overrun;
import dev.udfbridge.core.memory.Work;
import dev.udfbridge.error.Site;
import java.util.Objects;

/** The batch or group that a memory kill is laid to. */
record Suspect(Site site, Work work) {
  /** The first parcel that ends after {@code position}. */
  static Suspect batch(Site site, Ledger ledger, long position, MemoryGate gate) {
    for (Parcel parcel : ledger.parcels()) {
      if (parcel.end > position) {
        return new Suspect(
            ledger.afterByte(site, position),
            new Work(false, parcel.rows, parcel.size, 0, 0, false, gate.finished(), gate.kept()));
      }
    }
    return new Suspect(site, Work.nothing(false));
  }

  /** The largest of the groups that were running when the limit was passed. */
  static Suspect group(Site site, Ledger ledger, Overrun overrun, MemoryGate gate) {
    Parcel guilty = null;
    int index = 0;
    long most = -1;
    int candidates = 0;
    for (Parcel parcel : ledger.parcels()) {
      GroupKeys keys = Objects.requireNonNull(parcel.keys);
      for (int i = 0; i < keys.count(); i++) {
        long number = parcel.taskGroup + i;
        if (number >= overrun.firstGroup() && number <= overrun.lastGroup()) {
          candidates += parcel.open ? 0 : 1;
          long rows = parcel.earlierRows + keys.rows(i);
          if (rows > most) {
            guilty = parcel;
            index = i;
            most = rows;
          }
        }
      }
    }
    if (guilty == null) {
      return new Suspect(site, Work.nothing(false));
    }
    GroupKeys keys = Objects.requireNonNull(guilty.keys);
    // The pieces of one group are no batches that the function has finished.
    long finished = guilty.earlierRows > 0 ? 0 : gate.finished();
    return new Suspect(
        site.inGroup(keys.name(index)),
        new Work(
            false,
            guilty.earlierRows + keys.rows(),
            guilty.earlierSize + guilty.size,
            keys.count(),
            most,
            candidates > 1,
            finished,
            gate.kept()));
  }
}
