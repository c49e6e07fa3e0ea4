package dev.udfbridge.examples.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.udfbridge.Bridge;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ServiceExamplesTest {
  private final HttpClient client =
      HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

  @Test
  void scoresConcurrentRequestsAndFailsOnlyTheBadOnes() throws IOException {
    try (Bridge bridge = Bridge.builder().workers(1).build();
        ScoringService service = new ScoringService(bridge, 0)) {
      var replies =
          Stream.of("1.4,0.2", "NaN,1", "6.0,2.3", "wide", "4.2,1.3")
              .map(petal -> get(service, "/species?" + petal))
              .toList();
      assertThat(replies)
          .map(CompletableFuture::join)
          .containsExactly(
              "200 setosa",
              "422 The model cannot score that.",
              "200 virginica",
              "400 Give two numbers, as in /species?1.4,0.2",
              "200 versicolor");
      // Any of those may have come last, and an error ends a worker's task. After a call that
      // succeeds, the function is sure to hold its worker.
      assertThat(get(service, "/species?1.5,0.3").join()).isEqualTo("200 setosa");
      assertThat(get(service, "/metrics").join())
          .containsPattern("error='none', function='species'.*count=4")
          .containsPattern("error='FunctionException', function='species'.*count=1")
          .containsPattern("udf.workers.held.*value=1");
    }
  }

  @Test
  void keepsBadRowsInADeadLetterTable() throws SQLException {
    PrintStream real = System.out;
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    System.setOut(new PrintStream(out, true, UTF_8));
    try {
      DeadLetterJob.main(new String[0]);
    } finally {
      System.setOut(real);
    }
    assertThat(out.toString(UTF_8).lines())
        .containsExactly(
            "Price[id=1, cents=1250]",
            "Price[id=3, cents=99]",
            "DeadLetter[id=2, error=ValueError: not enough values to unpack (expected 2, got 1)]");
  }

  private CompletableFuture<String> get(ScoringService service, String path) {
    URI uri = URI.create("http://localhost:" + service.port() + path);
    return client
        .sendAsync(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString())
        .thenApply(reply -> reply.statusCode() + " " + reply.body().strip());
  }
}
