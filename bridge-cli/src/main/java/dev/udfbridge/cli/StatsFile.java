package dev.udfbridge.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.udfbridge.JobStats;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.DeathReport;
import dev.udfbridge.error.MemoryKillException;
import dev.udfbridge.error.StorageException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** What {@code --stats} writes. Counts and the bill are those of the last run. */
final class StatsFile {
  private final List<JobStats> runs = new ArrayList<>();

  synchronized void add(JobStats run) {
    runs.add(run);
  }

  synchronized void write(Path file, @Nullable BridgeException failure) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.put("status", failure == null ? 0 : failure.exitStatus());
    json.put("error", failure == null ? null : failure.getMessage());
    json.put("rows_in", last(JobStats::rowsIn));
    json.put("rows_out", last(JobStats::rowsOut));
    json.put("batches", last(JobStats::batches));
    ArrayNode seconds = json.putArray("seconds");
    runs.forEach(run -> seconds.add(run.wallTime().toNanos() / 1e9));
    json.put("bytes_sent", last(JobStats::bytesSent));
    json.put("bytes_received", last(JobStats::bytesReceived));
    json.put("spilled_bytes", last(JobStats::spilledBytes));
    addMemory(json, failure instanceof MemoryKillException kill ? kill.report() : null);
    ObjectNode bill = json.putObject("bill");
    for (JobStats.Phase phase : JobStats.Phase.values()) {
      long nanos = last(run -> run.bill().getOrDefault(phase, Duration.ZERO).toNanos());
      bill.put(phase.name().toLowerCase(Locale.ROOT), nanos / 1e9);
    }
    // Through a stream, as a channel refuses to write on an interrupted thread.
    try (OutputStream out = new FileOutputStream(file.toFile())) {
      out.write((json.toPrettyString() + "\n").getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new StorageException("Cannot write the statistics to " + e.getMessage() + ".", e);
    }
  }

  /** A worker that dies while the job is planned belongs to no run, but counts all the same. */
  private void addMemory(ObjectNode json, @Nullable DeathReport death) {
    long peak = runs.stream().mapToLong(JobStats::peakWorkerBytes).max().orElse(0);
    int kills = runs.stream().mapToInt(JobStats::memoryKills).sum();
    json.put("peak_worker_bytes", death == null ? peak : Math.max(peak, death.measuredBytes()));
    json.put("memory_kills", death == null ? kills : Math.max(kills, 1));
    if (death != null) {
      describe(death, json.putObject("death_report"));
    }
  }

  private static void describe(DeathReport death, ObjectNode json) {
    json.put("limit", death.limit().name().toLowerCase(Locale.ROOT))
        .put("limit_bytes", death.limitBytes())
        .put("worker", death.worker())
        .put("measured_bytes", death.measuredBytes())
        .put("idle_bytes", death.idleBytes())
        .put("workers", death.workers())
        .put("total_bytes", death.totalBytes())
        .put("batch_rows", death.batchRows())
        .put("batch_bytes", death.batchBytes())
        .put("batch_groups", death.batchGroups())
        .put("group_rows", death.groupRows())
        .put("suggested_limit_bytes", death.suggestedLimitBytes())
        .put("suggested_rows", death.suggestedRows());
    ArrayNode moments = json.putArray("last_moments");
    for (DeathReport.Moment moment : death.lastMoments()) {
      moments
          .addObject()
          .put("seconds_before", moment.before().toNanos() / 1e9)
          .put("bytes", moment.bytes());
    }
  }

  private long last(ToLongFunction<JobStats> figure) {
    return runs.isEmpty() ? 0 : figure.applyAsLong(runs.get(runs.size() - 1));
  }
}
