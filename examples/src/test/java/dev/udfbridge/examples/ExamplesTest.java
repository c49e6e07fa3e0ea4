package dev.udfbridge.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs each example's {@code main}, and checks what it prints. */
class ExamplesTest {
  private static final String[] NO_ARGUMENTS = {};

  private final PrintStream realOut = System.out;
  private final PrintStream realErr = System.err;
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream log = new ByteArrayOutputStream();

  @BeforeEach
  void capture() {
    System.setOut(new PrintStream(out, true, UTF_8));
    System.setErr(new PrintStream(log, true, UTF_8));
  }

  @AfterEach
  void restore() {
    System.setOut(realOut);
    System.setErr(realErr);
  }

  @Test
  void quickStart() {
    QuickStart.main(NO_ARGUMENTS);
    assertThat(printed())
        .containsExactly("Contact[id=1, domain=example.com]", "Contact[id=2, domain=example.org]");
  }

  @Test
  void arrowBatches() throws IOException {
    ArrowBatches.main(NO_ARGUMENTS);
    assertThat(printed())
        .containsExactly("price\tgross", "10.0\t12.5", "24.0\t30.0", "100.0\t125.0");
  }

  @Test
  void recordStream() {
    RecordStream.main(NO_ARGUMENTS);
    assertThat(printed())
        .containsExactly(
            "Masked[id=1, maskedEmail=u****@example.com]",
            "Masked[id=2, maskedEmail=u****@example.com]",
            "Masked[id=3, maskedEmail=u****@example.com]");
  }

  @Test
  void plainRows() {
    PlainRows.main(NO_ARGUMENTS);
    assertThat(printed()).containsExactly("L r*****@example.com", "CT null");
  }

  @Test
  void keywordsAndConstants() {
    KeywordsAndConstants.main(NO_ARGUMENTS);
    assertThat(printed()).containsExactly("EUR 1,234.6", "USD 80.0");
  }

  @Test
  void explain() {
    Explain.main(NO_ARGUMENTS);
    assertThat(printed()).anyMatch(line -> line.contains("median(price)"));
    assertThat(printed())
        .filteredOn(line -> line.contains("ArrowEvalPython"))
        .singleElement()
        .asString()
        .contains("initials(city)", "mask_email(email)");
  }

  @Test
  void modelScoring() {
    ModelScoring.main(NO_ARGUMENTS);
    assertThat(printed())
        .containsExactly(
            "Scored[petalLength=1.4, petalWidth=0.2, species=setosa]",
            "Scored[petalLength=4.2, petalWidth=1.3, species=versicolor]",
            "Scored[petalLength=6.0, petalWidth=2.3, species=virginica]");
    assertThat(log.toString(UTF_8)).containsOnlyOnce("Loading the model");
  }

  @Test
  void fitPerCustomer() {
    FitPerCustomer.main(new String[] {"200"});
    assertThat(printed())
        .map(line -> line.replaceAll(", \\+/- 0\\.0[1-5]$", ""))
        .containsExactly(
            "200 fits",
            "customer 1: 1.0 a month",
            "customer 2: 2.0 a month",
            "customer 3: 3.0 a month");
  }

  @Test
  void medianPerCountry() {
    MedianPerCountry.main(NO_ARGUMENTS);
    assertThat(printed())
        .containsExactly("Typical[country=JP, median=37.5]", "Typical[country=PT, median=20.0]");
  }

  @Test
  void tableFunction() {
    TableFunction.main(NO_ARGUMENTS);
    assertThat(printed())
        .containsExactly(
            "Instalment[id=A, month=1, due=33.33]",
            "Instalment[id=A, month=2, due=33.33]",
            "Instalment[id=A, month=3, due=33.34]",
            "Instalment[id=B, month=1, due=19.99]");
  }

  private List<String> printed() {
    return out.toString(UTF_8).lines().toList();
  }
}
