package dev.udfbridge.engine.run;

import dev.udfbridge.core.pool.Verdict;
import dev.udfbridge.core.protocol.InputEncoder;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.Site;
import dev.udfbridge.error.ValueException;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * A task that stays open on one worker, so that a batch costs one round trip and an iterator
 * function keeps its state. After a failure the next batch opens it anew. One thread at a time.
 */
public final class OpenTask implements AutoCloseable {
  /** Asked while waiting: why to kill the worker, or null to wait on. */
  public interface Patience {
    Patience ENDLESS = () -> null;

    @Nullable Verdict verdict();
  }

  private final Task task;
  private final InputEncoder encoder;
  private final Job job;
  private final Consumer<Runnable> borrower;
  private final ArrayDeque<Parcel> owed = new ArrayDeque<>();
  private @Nullable Lanes lanes;

  /**
   * Takes no worker yet.
   *
   * @param arguments the canonical fields of each batch
   * @param borrower runs the taking of a worker, on the thread that is to count as its holder
   */
  public OpenTask(Task task, List<Field> arguments, Job job, Consumer<Runnable> borrower) {
    this.task = task;
    this.encoder = task.encoder(arguments);
    this.job = job;
    this.borrower = borrower;
  }

  /** Whether a worker is waiting for the next batch. One that has died since the last is let go. */
  public boolean isReady() {
    try {
      if (lanes != null) {
        lanes.receive();
      }
    } catch (BridgeException diedIdle) {
      close();
    }
    return lanes != null && lanes.anyOpen();
  }

  /** Whether it had a worker when it was last used. */
  public boolean hasWorker() {
    return lanes != null;
  }

  /** Unless it is ready, takes a worker and waits until that has loaded the function. */
  public void open(Patience patience) {
    if (isReady()) {
      return;
    }
    close();
    Lanes fresh = new Lanes(task, new Frame(), job);
    lanes = fresh;
    try {
      borrower.accept(fresh::reserve);
      for (fresh.receive(); fresh.all().get(0).isWorking(); fresh.receive()) {
        await(fresh, patience);
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** The failure of a batch that was never sent, so that its function was not called. */
  public static final class Unsent extends RuntimeException {
    private final ValueException misfit;

    Unsent(ValueException misfit) {
      super(null, misfit, false, false);
      this.misfit = misfit;
    }

    public ValueException misfit() {
      return misfit;
    }
  }

  /**
   * The results for a batch that is not empty. Borrows {@code arguments}; the caller closes the
   * result.
   *
   * @param firstRow the number that failures give to the batch's first row
   * @throws Unsent if a value cannot cross
   */
  public Batch call(Batch arguments, long firstRow, Patience patience) {
    open(patience);
    send(arguments, firstRow);
    return receive(patience);
  }

  /**
   * The first half of {@link #call}, on a task that is open. More batches may be sent before the
   * first is received; a failure loses them all.
   */
  public void send(Batch arguments, long firstRow) {
    Parcel parcel = pack(arguments, firstRow);
    owed.add(parcel);
    Objects.requireNonNull(lanes).all().get(0).send(parcel);
  }

  /** The results for the oldest batch that was sent, which the caller closes. */
  public Batch receive(Patience patience) {
    List<Batch> pieces = new ArrayList<>(1);
    try {
      gather(Objects.requireNonNull(lanes), owed.remove(), pieces, patience);
      return Batches.join(task.results(), pieces, job.allocator());
    } catch (RuntimeException e) {
      close();
      throw e;
    } finally {
      pieces.forEach(Batch::close);
    }
  }

  private Parcel pack(Batch arguments, long firstRow) {
    ByteBuf bytes = SendBuffers.single(arguments.bytes());
    try {
      encoder.write(arguments, bytes);
      return new Parcel(bytes.retain(), firstRow, arguments.rows(), null, null, false);
    } catch (ValueException e) {
      Site site = task.site(0).atRows(firstRow + Math.max(0, e.row()), 1);
      throw new Unsent(new ValueException(site, e.problem()));
    } finally {
      bytes.release();
    }
  }

  private void gather(Lanes open, Parcel parcel, List<Batch> pieces, Patience patience) {
    Lane lane = open.all().get(0);
    // With no later batch, a surplus is collected too, so that it is noticed.
    long most = owed.isEmpty() ? Integer.MAX_VALUE : parcel.rows;
    long rows = collect(lane, pieces, most);
    while (!lane.hasEnded() && (rows < parcel.rows || (owed.isEmpty() && lane.isWorking()))) {
      if (task.stock() || lane.isStarved()) {
        // The function reads ahead, or the worker buffers: only the input's end brings the rest.
        lane.endInput();
      }
      if (!open.receive()) {
        await(open, patience);
      }
      rows += collect(lane, pieces, most - rows);
    }
    if (rows != parcel.rows) {
      throw new ValueException(
          task.site(0).atRows(parcel.firstRow, parcel.rows),
          "it gave %d results for %d rows. Return one for each.".formatted(rows, parcel.rows));
    }
    lane.answer(parcel);
  }

  private static long collect(Lane lane, List<Batch> pieces, long most) {
    long rows = 0;
    while (rows < most && lane.read(lane.results::hasNext)) {
      Batch piece = lane.results.take((int) (most - rows));
      pieces.add(piece);
      rows += piece.rows();
    }
    return rows;
  }

  private static void await(Lanes open, Patience patience) {
    Verdict verdict = patience.verdict();
    if (verdict != null) {
      throw open.all().get(0).killShowingStack(verdict);
    }
    open.await();
  }

  /** Ends the task, and gives the worker back to the pool. It can be opened again. */
  @Override
  public void close() {
    Lanes open = lanes;
    lanes = null;
    owed.clear(); // The lane owns them.
    if (open != null) {
      open.close();
    }
  }

  /** What goes around the batches, which {@link #call} sends itself. */
  private final class Frame implements Feed {
    @Override
    public void begin(ByteBuf out) {
      encoder.begin(out);
    }

    @Override
    public @Nullable Parcel next() {
      return null;
    }

    @Override
    public void end(ByteBuf out) {
      encoder.end(out);
    }

    @Override
    public void close() {}
  }
}
