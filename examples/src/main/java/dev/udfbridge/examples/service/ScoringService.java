package dev.udfbridge.examples.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.udfbridge.Bridge;
import dev.udfbridge.CallOptions;
import dev.udfbridge.PythonEnvironment;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Udf;
import dev.udfbridge.UdfFunction;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.FunctionException;
import dev.udfbridge.error.ValueException;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * An HTTP service on loopback that scores requests with a scikit-learn model. {@code GET
 * /species?1.4,0.2} names the iris whose petals have that length and width; {@code GET /metrics}
 * shows the meters.
 */
public final class ScoringService implements AutoCloseable {
  record Petal(double length, double width) {}

  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final ExecutorService handlers = Executors.newFixedThreadPool(32);
  private final UdfFunction<Petal, String> species;
  private final HttpServer server;

  /** Borrows {@code bridge}. Port 0 is any free one. */
  ScoringService(Bridge bridge, int port) throws IOException {
    MicrometerMetrics.publish(bridge, meters);
    // Requests share batches. As the model has no side effects, a bad one can be found and fail
    // alone.
    CallOptions options =
        CallOptions.defaults().deadline(Duration.ofSeconds(10)).repeatable().warmedUp();
    Udf model = PythonModule.resource("scoring/iris.py").udf("species");
    species = bridge.function(model, Petal.class, String.class, options);

    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    server.createContext("/species", this::score);
    server.createContext("/metrics", request -> reply(request, 200, meters.getMetersAsString()));
    server.setExecutor(handlers);
    server.start();
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    PythonEnvironment python =
        PythonEnvironment.active()
            .orElseGet(() -> PythonEnvironment.managed("pandas", "pyarrow", "scikit-learn"));
    try (Bridge bridge = Bridge.builder().workers(2).python(python).build();
        var service = new ScoringService(bridge, args.length > 0 ? Integer.parseInt(args[0]) : 0)) {
      System.out.println("Try http://localhost:" + service.port() + "/species?1.4,0.2");
      Thread.currentThread().join();
    }
  }

  int port() {
    return server.getAddress().getPort();
  }

  private void score(HttpExchange request) throws IOException {
    try {
      String[] sizes = String.valueOf(request.getRequestURI().getQuery()).split(",", -1);
      if (sizes.length != 2) {
        throw new NumberFormatException();
      }
      Petal petal = new Petal(Double.parseDouble(sizes[0]), Double.parseDouble(sizes[1]));
      reply(request, 200, String.valueOf(species.apply(petal)));
    } catch (NumberFormatException e) {
      reply(request, 400, "Give two numbers, as in /species?1.4,0.2");
    } catch (FunctionException | ValueException e) {
      reply(request, 422, "The model cannot score that.");
    } catch (BridgeException e) {
      reply(request, 503, "Try again later.");
    }
  }

  private static void reply(HttpExchange request, int status, String text) throws IOException {
    try (request) {
      byte[] body = (text + "\n").getBytes(UTF_8);
      request.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
      request.sendResponseHeaders(status, body.length);
      request.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
    handlers.shutdown();
    species.close();
  }
}
