package dev.udfbridge.engine;

import dev.udfbridge.core.pool.WorkerPool;
import dev.udfbridge.engine.config.Settings;
import dev.udfbridge.engine.function.Catalog;
import dev.udfbridge.engine.run.Job;
import dev.udfbridge.engine.run.Meter;
import dev.udfbridge.engine.run.Recovery;
import dev.udfbridge.error.StorageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.arrow.memory.BufferAllocator;

/** What all the jobs and functions of one bridge share. The bridge closes the pool. */
public final class Engine {
  public final Settings settings;
  public final WorkerPool pool;
  public final BufferAllocator allocator;
  public final Catalog catalog;
  public final Recovery recovery;
  public final Audience listeners = new Audience();

  public Engine(Settings settings, BufferAllocator allocator) {
    if (settings.profile() != null) {
      startProfile(settings.profile());
    }
    this.settings = settings;
    this.recovery = new Recovery(settings.recovers());
    this.pool = new WorkerPool(settings.pool());
    this.allocator = allocator;
    this.catalog = new Catalog(settings, pool.workspace(), this::newJob);
  }

  private static void startProfile(Path report) {
    try {
      Files.deleteIfExists(Path.of(report + ".pstats"));
      Files.writeString(report, "");
    } catch (IOException e) {
      throw new StorageException("Cannot write the profile: " + e + ". Choose another place.", e);
    }
  }

  public Job newJob() {
    return new Job(
        pool,
        settings.workersPerJob(),
        0,
        settings.flow(),
        settings.startTimeout(),
        settings.zone(),
        settings.spill(),
        allocator,
        new Meter());
  }
}
