package dev.udfbridge.engine.run;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.Gather;
import dev.udfbridge.core.vector.Spans;
import dev.udfbridge.error.ValueException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** How results are matched with the input that they came from. The caller closes each batch. */
sealed interface Alignment {
  /** The next output for the oldest parcel, or null if none is at hand. */
  @Nullable Batch next(Parcel parcel, Lane lane);

  /** Whether the parcel will have no more output. Asked after {@link #next} gave null. */
  boolean isDone(Parcel parcel, Lane lane);

  /** The output for results that came after the worker's last parcel. */
  Batch leftOver(Lane lane);

  /** One result for each held row, matched by counting. */
  record Counted(Task task) implements Alignment {
    @Override
    public @Nullable Batch next(Parcel parcel, Lane lane) {
      Shelf.Item held = parcel.held;
      if (held == null || held.remaining() == 0 || !lane.results.hasNext()) {
        return null;
      }
      try (Batch results = lane.results.take(held.remaining());
          Batch input = held.take(results.rows())) {
        return input.beside(results);
      }
    }

    @Override
    public boolean isDone(Parcel parcel, Lane lane) {
      boolean done = parcel.held == null || parcel.held.remaining() == 0;
      if (!done && lane.hasEnded()) {
        throw miscount("few", lane);
      }
      return done;
    }

    @Override
    public Batch leftOver(Lane lane) {
      throw miscount("many", lane);
    }

    private ValueException miscount(String how, Lane lane) {
      return new ValueException(
          task.site(-1),
          "it gave too %s results: %d, for %d rows of input. Return one for each."
              .formatted(how, lane.results.decodedRows(), lane.ledger.rows()));
    }
  }

  /** Results that stand alone, in the order of the last parcel that their function had read. */
  record Unmatched() implements Alignment {
    @Override
    public @Nullable Batch next(Parcel parcel, Lane lane) {
      return belongs(parcel, lane) ? leftOver(lane) : null;
    }

    @Override
    public boolean isDone(Parcel parcel, Lane lane) {
      return lane.hasPassed(parcel);
    }

    @Override
    public Batch leftOver(Lane lane) {
      return lane.results.take(Integer.MAX_VALUE);
    }
  }

  /** Each result beside the input row that made it; those from {@code terminate} beside NULLs. */
  record Lateral(List<Field> input, Task task, Job job) implements Alignment {
    @Override
    public @Nullable Batch next(Parcel parcel, Lane lane) {
      if (!belongs(parcel, lane)) {
        return null;
      }
      Batch rows = Objects.requireNonNull(parcel.held).batch();
      long position = lane.results.position();
      // A wide input row is repeated for each of its results, so those are taken in portions.
      long fitting = task.limit().bytes() * rows.rows() / Math.max(1, rows.bytes());
      try (Batch results = lane.results.take((int) Math.max(1, Math.min(fitting, 1 << 20)))) {
        Spans owners = new Spans();
        for (int i = 0; i < results.rows(); i++) {
          long row = (task.stock() ? position : owner(results, i)) - parcel.taskRow;
          if (row < 0 || row >= parcel.rows) {
            throw new UncheckedIOException(new IOException("it answered a row that it never got"));
          }
          owners.add(0, (int) row, 1);
        }
        return join(List.of(rows), owners, results);
      }
    }

    @Override
    public boolean isDone(Parcel parcel, Lane lane) {
      return lane.hasPassed(parcel);
    }

    @Override
    public Batch leftOver(Lane lane) {
      try (Batch results = lane.results.take(Integer.MAX_VALUE)) {
        Spans nulls = new Spans();
        nulls.addNulls(results.rows());
        return join(List.of(), nulls, results);
      }
    }

    private static long owner(Batch results, int row) {
      return results.vector(results.width() - 1).getDataBuffer().getLong((long) row * Long.BYTES);
    }

    private Batch join(List<Batch> sources, Spans owners, Batch results) {
      try (Batch left = Gather.copy(input, sources, owners, job.allocator());
          Batch right = results.leftmost(task.results().size())) {
        return left.beside(right);
      }
    }
  }

  private static boolean belongs(Parcel parcel, Lane lane) {
    return lane.results.hasNext() && lane.results.position() < parcel.end;
  }
}
