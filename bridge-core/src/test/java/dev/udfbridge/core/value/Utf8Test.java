package dev.udfbridge.core.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;

class Utf8Test {
  /** The first and last byte of each range in the standard's table. */
  private static final byte[] EDGES =
      HexFormat.of().parseHex("007f808f909fa0bfc0c1c2dfe0e1ecedeeeff0f1f3f4f5ff");

  @Test
  void agreesWithTheJdk() {
    Random random = new Random(3);
    for (int i = 0; i < 500_000; i++) {
      byte[] bytes = new byte[random.nextInt(1, 6)];
      for (int at = 0; at < bytes.length; at++) {
        bytes[at] = EDGES[random.nextInt(EDGES.length)];
      }
      byte[] mended = new String(bytes, StandardCharsets.UTF_8).getBytes(StandardCharsets.UTF_8);
      assertThat(Utf8.isValid(bytes, 0, bytes.length))
          .as(() -> HexFormat.of().formatHex(bytes))
          .isEqualTo(Arrays.equals(bytes, mended));
    }
  }
}
