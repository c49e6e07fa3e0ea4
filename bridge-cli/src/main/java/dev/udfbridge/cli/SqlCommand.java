package dev.udfbridge.cli;

import dev.udfbridge.Bridge;
import dev.udfbridge.PythonModule;
import dev.udfbridge.duckdb.Sql;
import dev.udfbridge.error.SetupException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "sql",
    description = "Runs a DuckDB query that may call Python functions.",
    footer = {
      "%nExample:",
      "  udf-bridge sql \"SELECT name, mask_email(email) FROM 'people.csv'\" --udfs text.py"
    })
final class SqlCommand implements Runnable {
  @Parameters(index = "0", paramLabel = "QUERY", description = "It names files as DuckDB does.")
  String query = "";

  @Option(
      names = "--udfs",
      paramLabel = "FILE.py",
      description =
          "Registers the file's row, scalar and iterator functions whose return type is known."
              + " Repeat it for more files.")
  List<Path> files = new ArrayList<>();

  @Mixin Output output = new Output();

  @ArgGroup(validate = false, heading = "%nThe workers:%n", order = 20)
  WorkerOptions workers = new WorkerOptions();

  @Override
  public void run() {
    if (workers.memory.recover) {
      throw new SetupException(
          "A query cannot recover from a kill. Leave out --recover, and raise the memory cap.");
    }
    output.check();
    List<PythonModule> modules = files.stream().map(PythonModule::file).toList();
    String zone = workers.zone.getId();
    try (Bridge bridge = workers.toBuilder().build()) {
      if (output.path == null) {
        output.write(Sql.query(query, bridge, modules, zone), zone, () -> {});
      } else {
        Sql.write(
            query, bridge, modules, zone, output.keepsNothing() ? null : Path.of(output.path));
      }
    }
  }
}
