package dev.udfbridge.core.memory;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatusTest {
  @ParameterizedTest
  @CsvSource({
    "0000000000000000, false",
    "0000000000000100, true",
    "0000000000004b02, true",
    "0000000000001e11, false"
  })
  void onlyAPendingSigkillMeansKilled(String mask, boolean killed) {
    String text = "Name:\tpython\nShdPnd:\t" + mask + "\nSigBlk:\t0000000000000100\n";
    assertThat(Status.isKilled(text)).isEqualTo(killed);
  }
}
