package dev.udfbridge.engine.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.udfbridge.core.process.Workspace;
import dev.udfbridge.engine.env.Digest;
import dev.udfbridge.engine.env.Python;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Python code, and all that sets its workers apart from others. Folders are text, as a path cannot
 * be serialized.
 *
 * @param root the folder that holds its top-level package, where that is not the file's own
 * @param python null for the bridge's
 * @param workerSet 0 for the workers of pipelines; each open function has another number
 */
public record ModuleSpec(
    Code code,
    @Nullable String root,
    Map<String, String> variables,
    @Nullable String workingFolder,
    @Nullable Python python,
    int workerSet)
    implements Serializable {

  public ModuleSpec(Code code) {
    this(code, null, Map.of(), null, null, 0);
  }

  public ModuleSpec withCode(Code other) {
    return new ModuleSpec(other, root, variables, workingFolder, python, workerSet);
  }

  public ModuleSpec withRoot(String folder) {
    return new ModuleSpec(code, folder, variables, workingFolder, python, workerSet);
  }

  public ModuleSpec withVariable(String name, String value) {
    Map<String, String> all = new HashMap<>(variables);
    all.put(name, value);
    return new ModuleSpec(code, root, Map.copyOf(all), workingFolder, python, workerSet);
  }

  public ModuleSpec withWorkingFolder(String folder) {
    return new ModuleSpec(code, root, variables, folder, python, workerSet);
  }

  public ModuleSpec withPython(Python other) {
    return new ModuleSpec(code, root, variables, workingFolder, other, workerSet);
  }

  public ModuleSpec onWorkerSet(int set) {
    return new ModuleSpec(code, root, variables, workingFolder, python, set);
  }

  /** The folder that holds the code and what it imports, if the code is on disk. */
  public Optional<Path> folder() {
    Optional<Path> own =
        code instanceof Code.InFile file ? Optional.of(file.folder()) : Optional.empty();
    return Optional.ofNullable(root).map(Path::of).or(() -> own);
  }

  /** The same code, loaded from a copy of its {@link #folder()}. */
  public ModuleSpec movedTo(Path copy) {
    Path old = folder().orElse(null);
    if (old == null) {
      return this;
    }
    UnaryOperator<String> move =
        path ->
            Path.of(path).startsWith(old)
                ? copy.resolve(old.relativize(Path.of(path))).toString()
                : path;
    Code moved =
        code instanceof Code.InFile file
            ? new Code.InFile(move.apply(file.path()), file.digest())
            : code;
    String working = workingFolder == null ? null : move.apply(workingFolder);
    return new ModuleSpec(
        moved, root == null ? null : copy.toString(), variables, working, python, workerSet);
  }

  /** Equal for the same code in the same place, with the same options. */
  public String identity() {
    // A digest, since variables may hold secrets.
    String options =
        Arrays.asList(root, new TreeMap<>(variables), workingFolder, python).toString();
    return code.version() + "@" + Digest.of(options.getBytes(UTF_8)) + "#" + workerSet;
  }

  /** Where the code comes from, whatever its content and options. */
  public String place() {
    return code.place();
  }

  /** What tells a worker where the code is. Code that is not on disk is written there first. */
  Map<String, String> locate(Workspace workspace) {
    Map<String, String> location = new HashMap<>(code.locate(workspace));
    if (root != null) {
      location.put("root", root);
    }
    return location;
  }

  /** Not the variables, which may hold secrets. */
  @Override
  public String toString() {
    return place();
  }
}
