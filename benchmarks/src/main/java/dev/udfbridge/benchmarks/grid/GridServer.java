package dev.udfbridge.benchmarks.grid;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.udfbridge.Bridge;
import dev.udfbridge.PythonModule;
import dev.udfbridge.duckdb.DataFiles;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs the cells of beside_pyspark.py in one JVM. The first line of input is its settings; each
 * other is a request in JSON, and gets a line in answer.
 */
public final class GridServer {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Jobs jobs;
  private @Nullable Job job;

  private GridServer(Jobs jobs) {
    this.jobs = jobs;
  }

  public static void main(String[] ignored) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    JsonNode settings = JSON.readTree(input.readLine());
    PythonModule module = PythonModule.file(Path.of(settings.get("module").asText()));
    try (Bridge bridge = Bridge.builder().workers(settings.get("workers").asInt()).build();
        Jobs jobs = new Jobs(bridge, module)) {
      GridServer server = new GridServer(jobs);
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        JsonNode request = JSON.readTree(line);
        Object answer = server.answer(request.get("action").asText(), request.get("details"));
        System.out.println(JSON.writeValueAsString(answer));
      }
    }
  }

  private Object answer(String action, JsonNode details) throws Exception {
    switch (action) {
      case "open" -> job = jobs.open(JSON.treeToValue(details, Cell.class));
      case "run" -> {
        long began = System.nanoTime();
        Objects.requireNonNull(job).run().call();
        return (System.nanoTime() - began) / 1e9;
      }
      case "write" -> {
        Path file = Path.of(details.get("path").asText());
        DataFiles.write(Objects.requireNonNull(job).result().call(), file, "UTC");
      }
      case "bill" -> {
        return jobs.takeBill();
      }
      case "close" -> jobs.close();
      default -> throw new IllegalArgumentException("No such action: " + action);
    }
    return "done";
  }
}
