package dev.udfbridge.engine.run;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.error.DeathReport;
import dev.udfbridge.error.MemoryKillException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.IntConsumer;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A crossing that starts again after a memory kill, with batches half the size of the one that
 * died. A batch's results are passed on only once all of them have come, and its input is dropped
 * in the same step, so each result is given exactly once.
 */
final class Retries implements BatchSource {
  private static final Logger LOG = LoggerFactory.getLogger(Retries.class);

  private final Replay replay;
  private final Shelf shelf;
  private final Job job;
  private final IntConsumer onFit;
  private final ArrayDeque<Shelf.Item> partial = new ArrayDeque<>();
  private final ArrayDeque<Shelf.Item> complete = new ArrayDeque<>();
  private @Nullable Crossing crossing;
  private @Nullable MemoryKillException lastKill;
  private long dropped;
  private int rows;

  /** Takes ownership of {@code replay} and {@code shelf}, and reserves a worker. */
  Retries(Replay replay, Shelf shelf, Job job, int rows, IntConsumer onFit) {
    this.replay = replay;
    this.shelf = shelf;
    this.job = job;
    this.rows = rows;
    this.onFit = onFit;
    try {
      crossing = replay.open(rows, job);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  @Override
  public List<Field> schema() {
    return shelf.schema();
  }

  @Override
  public @Nullable Batch next() {
    while (complete.isEmpty() && crossing != null) {
      pull(crossing);
    }
    try (Shelf.Item item = complete.poll()) {
      return item == null ? null : item.batch().share();
    }
  }

  private void pull(Crossing current) {
    try (Batch output = current.next()) {
      settle(current);
      if (output == null) {
        finish(current);
      } else {
        partial.add(shelf.put(output));
      }
    } catch (MemoryKillException kill) {
      settle(current);
      if (replay.inputFailed() || isHopeless(kill)) {
        throw kill;
      }
      startAgain(current, kill);
    }
  }

  /** Results come in input order, so once a batch is answered all before the latest are whole. */
  private void settle(Crossing current) {
    if (current.answered() > dropped) {
      replay.drop(current.answered() - dropped);
      dropped = current.answered();
      complete.addAll(partial);
      partial.clear();
    }
  }

  private void finish(Crossing current) {
    crossing = null;
    current.close();
    complete.addAll(partial);
    partial.clear();
    if (lastKill != null) {
      onFit.accept(rows);
    }
  }

  /**
   * A lone row or group may only have been the last straw for a worker that grew on others. So the
   * next crossing runs in lockstep, where a kill before any answer is that of the first alone.
   */
  private boolean isHopeless(MemoryKillException kill) {
    return isLone(kill.report()) && lastKill != null && isLone(lastKill.report()) && dropped == 0;
  }

  private static boolean isLone(DeathReport death) {
    return death.batchRows() <= 1 || death.batchGroups() == 1;
  }

  private void startAgain(Crossing dead, MemoryKillException kill) {
    crossing = null;
    dead.close();
    partial.forEach(Shelf.Item::close);
    partial.clear();
    lastKill = kill;
    if (!isLone(kill.report())) {
      rows = (int) Math.max(1, Math.min(rows, kill.report().batchRows()) / 2);
    }
    // An aggregate over no rows has no input, and yet owes a result.
    if (dropped == 0 || replay.hasMore()) {
      String headline = String.valueOf(kill.getMessage()).lines().findFirst().orElse("");
      LOG.warn("{} Going on in batches of up to {} rows.", headline, rows);
      dropped = 0;
      crossing = replay.open(rows, isLone(kill.report()) ? job.inLockstep() : job);
    }
  }

  @Override
  public void close() {
    try (replay;
        shelf;
        Crossing last = crossing) {
      crossing = null;
      partial.forEach(Shelf.Item::close);
      complete.forEach(Shelf.Item::close);
      complete.clear();
    }
  }
}
