package dev.udfbridge.engine.run;

import dev.udfbridge.core.net.Connection;
import dev.udfbridge.core.protocol.OutputDecoder;
import dev.udfbridge.core.protocol.Reply;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.Gather;
import dev.udfbridge.error.Site;
import dev.udfbridge.error.ValueException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** The results of one worker that have arrived, decoded only when their turn comes. */
final class Results implements AutoCloseable {
  private record Arrival(Reply.Output output, long weight, long position) {}

  private final ArrayDeque<Arrival> arrivals = new ArrayDeque<>();
  private final OutputDecoder decoder;
  private final List<Field> schema;
  private final Task task;
  private final Ledger ledger;
  private final Job job;
  private int released;
  private long backlog;
  private long decodedRows;
  private long decodedBatches;
  private @Nullable Batch head;
  private long headPosition;
  private int headTaken;

  Results(Task task, Ledger ledger, Job job) {
    this.decoder = task.decoder(job.allocator());
    this.schema = task.received();
    this.task = task;
    this.ledger = ledger;
    this.job = job;
  }

  /** Takes ownership of {@code output}, made after the worker had read up to {@code position}. */
  void add(Reply.Output output, long position) {
    long weight = Connection.weight(output);
    arrivals.add(new Arrival(output, weight, position));
    backlog += weight;
    job.meter().bytesReceived += output.data().readableBytes();
  }

  boolean isEmpty() {
    return head == null && arrivals.isEmpty();
  }

  /** Lets all that has arrived be taken. True if any of it had been waiting for that. */
  boolean release() {
    boolean any = released < arrivals.size();
    released = arrivals.size();
    return any;
  }

  boolean isFull() {
    return backlog >= Connection.MAX_BACKLOG;
  }

  /** Whether there are rows to take. */
  boolean hasNext() {
    while (head == null && released > 0) {
      released--;
      decode(arrivals.remove());
    }
    return head != null;
  }

  /**
   * How far the worker had got when it made the next rows: in bytes for our worker. The stock
   * worker does not say, so there it is the number of batches before them.
   */
  long position() {
    return headPosition;
  }

  /** How far the results that have been decoded reach, in the stock worker's unit. */
  long decodedBatches() {
    return decodedBatches;
  }

  long decodedRows() {
    return decodedRows;
  }

  /** Up to {@code most} of the next rows, which the caller closes. */
  Batch take(int most) {
    Batch batch = Objects.requireNonNull(head);
    int count = Math.min(most, batch.rows() - headTaken);
    Batch taken = Gather.slice(schema, batch, headTaken, count, job.allocator());
    headTaken += count;
    if (headTaken == batch.rows()) {
      batch.close();
      head = null;
    }
    return taken;
  }

  private void decode(Arrival arrival) {
    long start = System.nanoTime();
    backlog -= arrival.weight;
    try (Batch batch = decoder.decode(arrival.output)) {
      if (batch != null) {
        head = batch.rows() == 0 ? null : batch.share();
        headTaken = 0;
        headPosition = task.stock() ? decodedBatches : arrival.position;
        decodedRows += batch.rows();
        decodedBatches++;
      }
    } catch (ValueException e) {
      throw new ValueException(siteOf(e, arrival), e.problem());
    } finally {
      arrival.output.data().release();
      job.meter().javaDecodeNanos += System.nanoTime() - start;
    }
  }

  private Site siteOf(ValueException misfit, Arrival arrival) {
    if (task.type().returnsTable()) {
      return task.stock() ? task.site(0) : ledger.afterByte(task.site(0), arrival.position);
    }
    Site site = task.site(decoder.failedColumn());
    return misfit.row() < 0 ? site : ledger.atRows(site, decodedRows + misfit.row(), 1);
  }

  @Override
  public void close() {
    arrivals.forEach(arrival -> arrival.output.data().release());
    arrivals.clear();
    released = 0;
    backlog = 0;
    if (head != null) {
      head.close();
      head = null;
    }
  }
}
