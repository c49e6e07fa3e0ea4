package dev.udfbridge.core.memory;

import static dev.udfbridge.core.memory.Bytes.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HighWaterTest {
  private boolean resetWorks = true;
  private final HighWater highWater = new HighWater(() -> resetWorks);

  private static Status status(long held, long files, long mark, long libraries) {
    return new Status(held * MIB, files * MIB, mark * MIB, libraries * MIB, 0);
  }

  @Test
  void aSpikeBetweenReadingsIsFoundThoughLibrariesWereLoaded() {
    highWater.begin(status(10, 5, 15, 5));
    assertThat(highWater.peak(status(60, 55, 355, 100))).isEqualTo(300 * MIB);
  }

  @Test
  void aMappedFileIsNeverTakenForASpike() {
    highWater.begin(status(10, 5, 15, 5));
    assertThat(highWater.peak(status(10, 100, 110, 5))).isEqualTo(10 * MIB);
    assertThat(highWater.peak(status(10, 5, 500, 5))).isEqualTo(10 * MIB);
    assertThat(highWater.peak(status(10, 95, 600, 5))).isEqualTo(10 * MIB);
  }

  @Test
  void spikesAreFoundAgainOnceAMappedFileStays() {
    highWater.begin(status(10, 5, 15, 5));
    highWater.peak(status(10, 200, 210, 5));
    assertThat(highWater.peak(status(10, 200, 500, 5))).isEqualTo(300 * MIB);
  }

  @Test
  void aJobThatRepeatsTheLastOnesPeakIsSeenToDoSo() {
    highWater.begin(status(10, 5, 400, 5));
    assertThat(highWater.peak(status(10, 5, 400, 5))).isEqualTo(395 * MIB);
  }

  @Test
  void anEarlierJobsMarkIsIgnoredEvenIfTheResetFails() {
    resetWorks = false;
    highWater.begin(status(10, 5, 400, 5));
    assertThat(highWater.peak(status(12, 5, 400, 5))).isEqualTo(12 * MIB);
  }
}
