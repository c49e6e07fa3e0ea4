package dev.udfbridge;

import static dev.udfbridge.e2e.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reloads that fail or repeat, and calls that must not touch their neighbours. */
class ServiceEdgesTest {
  private final Bridge bridge = Bridge.builder().workers(1).build();

  @TempDir Path folder;

  record Basket(List<String> items) {
    @Override
    public List<String> items() {
      return List.copyOf(items);
    }
  }

  @AfterEach
  void close() {
    bridge.close();
  }

  private PythonModule module(String text) throws IOException {
    return PythonModule.file(Files.writeString(folder.resolve("m.py"), text));
  }

  private UdfFunction<Long, Long> function(PythonModule module, String name) {
    return bridge.function(module.udf(name).serializer(Serializer.PICKLE), Long.class, Long.class);
  }

  @Test
  void codeThatAReloadRefusedNeverRuns() throws IOException {
    String good = "def f(value) -> int: return 1\ndef g(value) -> int: return 1";
    PythonModule module = module(good);
    assertThat(function(module, "g").apply(0L)).isOne();

    module("def f(value) -> int: return 666");
    assertThatThrownBy(() -> bridge.reload(module)).isInstanceOf(SetupException.class);
    module(good);

    Pipeline job = bridge.from(List.of(0L), Long.class).withColumn("value", module.udf("f"));
    assertThat(job.toList(Long.class)).containsExactly(1L);
  }

  @Test
  void reloadsLeaveNoIdleWorkersBehind() throws IOException {
    PythonModule module = module("def f(value) -> int: return value");
    UdfFunction<Long, Long> f = function(module, "f");
    for (long round = 0; round < 4; round++) {
      assertThat(f.apply(round)).isEqualTo(round);
      bridge.reload(module);
    }
    await("the old workers to go", () -> bridge.poolStats().idleWorkers() <= 1);
  }

  @Test
  void closingCancelsACallFromBeforeAReload() throws IOException {
    PythonModule module = module("import time\ndef f(value) -> int: time.sleep(value)");
    UdfFunction<Long, Long> f = function(module, "f");
    CompletableFuture<Long> call = f.applyAsync(100L);
    bridge.reload(module);
    f.close();
    assertThatThrownBy(call::join).hasCauseInstanceOf(CancelledException.class);
  }

  @Test
  void eachAsyncRowHasAContextOfItsOwn() throws IOException {
    PythonModule module =
        module(
            """
            from contextvars import ContextVar
            tenant = ContextVar("tenant", default=0)
            async def f(value) -> int:
                if value:
                    tenant.set(value)
                return tenant.get()
            """);
    assertThat(function(module, "f").applyAll(List.of(7L, 0L))).containsExactly(7L, 0L);
  }

  @Test
  void aRecordWhoseAccessorThrowsFailsAlone() throws IOException {
    Udf size = module("def size(items) -> int: return len(items)").udf("size");
    List<Basket> baskets = List.of(new Basket(List.of("a")), new Basket(null));
    assertThat(bridge.function(size, Basket.class, Long.class).tryAll(baskets))
        .extracting(Outcome::failed)
        .containsExactly(false, true);
  }

  @Test
  void aMisspeltConstantStopsTheJobBeforeItStarts() throws IOException {
    Udf cut =
        module("def cut(value, cutoff=1) -> int: return value")
            .udf("cut")
            .with(Argument.constant(2).named("cutof"));
    assertThatThrownBy(bridge.from(List.of(1L), Long.class).withColumn("cut", cut)::count)
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("cutof");
  }
}
