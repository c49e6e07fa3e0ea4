package dev.udfbridge.cli;

import static dev.udfbridge.cli.Converters.given;

import dev.udfbridge.Argument;
import dev.udfbridge.Mode;
import dev.udfbridge.PythonEnvironment;
import dev.udfbridge.Serializer;
import dev.udfbridge.Step;
import dev.udfbridge.Udf;
import dev.udfbridge.Window;
import dev.udfbridge.error.SetupException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which function to run, and how to call it. */
final class FunctionOptions extends ModuleOptions {
  private static final Pattern KEYWORD = Pattern.compile("(\\p{javaJavaIdentifierPart}+)=(.+)");
  private static final Pattern FRAME = Pattern.compile("([+-]?[0-9]{1,9})?:([+-]?[0-9]{1,9})?");

  @Option(
      names = "--udf",
      required = true,
      paramLabel = "FILE.py:NAME",
      description =
          "The function or class; or package.module:NAME. A file's folder is on the module path.")
  String udf = "";

  @Option(
      names = "--mode",
      paramLabel = "MODE",
      description =
          "${COMPLETION-CANDIDATES}. Default: from the decorator and type hints, else row.")
  @Nullable Mode mode;

  @Option(
      names = "--serializer",
      paramLabel = "pickle|arrow",
      description = "How row and table functions get their data. Default: arrow, if installed.")
  @Nullable Serializer serializer;

  @Option(
      names = "--args",
      split = ",",
      paramLabel = "COLUMN",
      description =
          "The function's arguments, or the columns of its frame; KEYWORD=COLUMN passes one by"
              + " keyword. Default: its parameters' names; all columns for a frame.")
  List<String> arguments = new ArrayList<>();

  @Option(
      names = "--returns",
      paramLabel = "DDL",
      description =
          "Such as double, array<string> or \"a int, b string\". Default: from the decorator or hint.")
  @Nullable String returns;

  @Option(
      names = "--as",
      paramLabel = "NAME",
      description =
          "The result column; it replaces one of that name. Default: the function's name.")
  @Nullable String result;

  @Option(
      names = "--group-by",
      split = ",",
      paramLabel = "COLUMN",
      description = "The group keys. Default: one group.")
  List<String> keys = new ArrayList<>();

  @Option(
      names = "--sorted",
      description = "The input is in ascending order of its keys, so it can stream.")
  boolean sorted;

  @Option(
      names = "--with",
      paramLabel = "INPUT",
      description = "The second table of a cogrouped-map.")
  @Nullable String second;

  @Option(
      names = "--order-by",
      split = ",",
      paramLabel = "COLUMN",
      description = "A window's order.")
  List<String> order = new ArrayList<>();

  @Option(
      names = "--rows",
      paramLabel = "FROM:TO",
      description =
          "A window's frame, such as -2:0; an empty side is unbounded. Default: the whole group.")
  @Nullable String rows;

  /** The function that {@code --udf} names. */
  Udf toUdf() {
    return toUdf(udf);
  }

  /** The function at {@code FILE.py:NAME}, called as these options say. */
  Udf toUdf(String reference) {
    int colon = reference.lastIndexOf(':');
    if (colon < 1 || colon == reference.length() - 1) {
      throw new SetupException(
          "'" + reference + "' names no function. Write FILE.py:NAME, as in text.py:mask_email.");
    }
    Udf function =
        function(reference.substring(0, colon), reference.substring(colon + 1))
            .with(
                stripped(arguments).stream()
                    .map(FunctionOptions::argument)
                    .toArray(Argument[]::new));
    function = given(function, mode, Udf::mode);
    function = given(function, serializer, Udf::serializer);
    return given(function, returns, Udf::returns);
  }

  /** The environment that the inline metadata of the function's file asks for. */
  Optional<PythonEnvironment> ownEnvironment() {
    String place = udf.substring(0, udf.lastIndexOf(':'));
    return isFile(place) ? PythonEnvironment.ofScript(Path.of(place)) : Optional.empty();
  }

  /** The step for a function, without its second table. */
  Step toStep(Udf function) {
    Step step = given(Step.of(function).groupBy(stripped(keys)), result, Step::as);
    step = order.isEmpty() && rows == null ? step : step.over(window());
    return sorted ? step.alreadySorted() : step;
  }

  private Window window() {
    Window window = Window.orderedBy(stripped(order).toArray(String[]::new));
    if (rows == null) {
      return window;
    }
    Matcher frame = FRAME.matcher(rows.strip());
    if (!frame.matches()) {
      throw new SetupException(
          "'"
              + rows
              + "' is no frame. Write --rows FROM:TO, as in -2:0, or :0 for all rows so far.");
    }
    return window.rows(
        frame.group(1) == null ? Window.UNBOUNDED_PRECEDING : Integer.parseInt(frame.group(1)),
        frame.group(2) == null ? Window.UNBOUNDED_FOLLOWING : Integer.parseInt(frame.group(2)));
  }

  private static Argument argument(String text) {
    Matcher keyword = KEYWORD.matcher(text);
    return keyword.matches()
        ? Argument.column(keyword.group(2)).named(keyword.group(1))
        : Argument.column(text);
  }

  private static List<String> stripped(List<String> names) {
    return names.stream().map(String::strip).filter(name -> !name.isEmpty()).toList();
  }
}
