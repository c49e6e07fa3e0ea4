package dev.udfbridge.engine.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;

class CoresTest {
  @Test
  void anErrorInOnePartIsThrownOnceAllHaveEnded() {
    Error full = new OutOfMemoryError();
    AtomicInteger ended = new AtomicInteger();
    IntConsumer part =
        number -> {
          ended.incrementAndGet();
          if (number % 100 == 0) {
            throw full;
          }
        };
    assertThatThrownBy(() -> Cores.each(1000, part)).isSameAs(full);
    assertThat(ended).hasValue(1000);
  }
}
