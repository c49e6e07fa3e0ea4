package dev.udfbridge.cli;

import dev.udfbridge.Mode;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.StorageException;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.ResourceBundle;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.MaxValuesExceededException;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.OverwrittenOptionException;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.TypeConversionException;

/** The {@code udf-bridge} command. */
@Command(
    name = "udf-bridge",
    description = "Runs Python functions over data files as PySpark does, without Spark.",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Main.Version.class,
    usageHelpWidth = 100,
    sortOptions = false,
    abbreviateSynopsis = true,
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:Done",
      "1:The function raised, or a value or result does not fit",
      "2:The job could not start, or a file could not be read or written",
      "3:A worker crashed, ended itself, or was killed by someone else",
      "124:--timeout passed",
      "137:A worker was killed for memory"
    })
public final class Main {
  private static final int USAGE = 2;
  private static final int OWN_FAULT = 70;
  private static final int CLOSED_PIPE = 141;

  private static final List<Class<?>> COMMANDS =
      List.of(
          RunCommand.class,
          ExplainCommand.class,
          SqlCommand.class,
          CompareCommand.class,
          TaxCommand.class,
          TraceCommand.class,
          ReplayCommand.class,
          SweepCommand.class,
          GroupsCommand.class,
          DoctorCommand.class);

  /** Any command takes a command line of {@code run}, though it may have no use for these. */
  private static final List<String> RUNS_OWN = List.of("--output", "--stats", "--repeat");

  private Main() {}

  private static void add(Class<?> type, CommandLine line) {
    CommandLine command = new CommandLine(type);
    CommandSpec spec = command.getCommandSpec();
    for (String option : RUNS_OWN) {
      if (spec.findOption("--udf") != null && spec.findOption(option) == null) {
        ITypeConverter<String> notice =
            value -> {
              Console.say(option + " has no effect on " + spec.name() + ".");
              return value;
            };
        spec.addOption(
            OptionSpec.builder(option).type(String.class).converters(notice).hidden(true).build());
      }
    }
    line.addSubcommand(command);
  }

  public static void main(String[] args) {
    silenceUnsafeWarning();
    CountDownLatch finished = new CountDownLatch(1);
    Thread main = Thread.currentThread();
    Thread onSignal = new Thread(() -> cancel(main, finished));
    Runtime.getRuntime().addShutdownHook(onSignal);
    int status;
    try {
      status = execute(args);
    } finally {
      finished.countDown();
    }
    // After a signal the JVM is ending with that signal's status, which a second exit could
    // replace.
    if (onSignal.getState() == Thread.State.NEW) {
      System.exit(status);
    }
  }

  /**
   * From JDK 24 the first use of Unsafe, here by Arrow, prints a warning that our user can do
   * nothing about. Only a JVM flag turns it off, and a jar can carry none, so we mark it as given.
   * A JVM that was told to deny or trace such use still does.
   */
  private static void silenceUnsafeWarning() {
    try {
      Field warned = Class.forName("sun.misc.Unsafe").getDeclaredField("memoryAccessWarned");
      if (warned.trySetAccessible()) {
        warned.setBoolean(null, true);
      }
    } catch (ReflectiveOperationException e) {
      // This JDK has no such warning, or will print it.
    }
  }

  /** Runs a command line, and gives its exit status. */
  static int execute(String... args) {
    CommandLine line = new CommandLine(new Main());
    // Reading a command's options is slow, so only those of the one that is asked for are read.
    List<Class<?>> asked =
        COMMANDS.stream()
            .filter(
                type -> args.length > 0 && type.getAnnotation(Command.class).name().equals(args[0]))
            .toList();
    (asked.isEmpty() ? COMMANDS : asked).forEach(type -> add(type, line));
    return line.setExpandAtFiles(false)
        .registerConverter(Mode.class, byName(Mode.values()))
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(Main::misused)
        .setExecutionExceptionHandler((e, command, parsed) -> failed(e))
        .execute(args);
  }

  /** On Ctrl-C, lets the job unwind as from any failure, so that it leaves nothing behind. */
  private static void cancel(Thread main, CountDownLatch finished) {
    main.interrupt();
    try {
      var unused = finished.await(2500, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static int misused(ParameterException e, String[] args) {
    CommandLine command = e.getCommandLine();
    Console.say(
        repeatedOption(e, args)
            .map(name -> name + " is given twice. Leave one out.")
            .orElse(String.valueOf(e.getMessage())));
    CommandLine.UnmatchedArgumentException.printSuggestions(e, command.getErr());
    Console.say("Try " + command.getCommandSpec().qualifiedName() + " --help.");
    return USAGE;
  }

  /** For an option in a group, picocli's own message prints the whole group and not the name. */
  private static Optional<String> repeatedOption(ParameterException e, String[] args) {
    if (!(e instanceof MaxValuesExceededException || e instanceof OverwrittenOptionException)) {
      return Optional.empty();
    }
    Map<String, OptionSpec> options = e.getCommandLine().getCommandSpec().optionsMap();
    Set<String> seen = new HashSet<>();
    for (String word : args) {
      OptionSpec option = options.get(word.split("=", 2)[0]);
      if (option != null && !option.isMultiValue() && !seen.add(option.longestName())) {
        return Optional.of(option.longestName());
      }
    }
    return Optional.empty();
  }

  private static int failed(Exception e) {
    if (e instanceof StorageException && String.valueOf(e.getCause()).contains("Broken pipe")) {
      return CLOSED_PIPE; // As other commands do when head has seen enough.
    }
    if (e instanceof BridgeException known) {
      Console.say("Error: " + known.getMessage());
      return known.exitStatus();
    }
    Console.say("This is a fault in UDF Bridge; please report it with what follows.", e);
    return OWN_FAULT;
  }

  private static <T> ITypeConverter<T> byName(T[] values) {
    return text ->
        Arrays.stream(values)
            .filter(
                value -> value.toString().equals(text.toLowerCase(Locale.ROOT).replace('_', '-')))
            .findAny()
            .orElseThrow(
                () ->
                    new TypeConversionException(
                        "expected one of " + Arrays.toString(values) + " but was '" + text + "'"));
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = ResourceBundle.getBundle("dev.udfbridge.cli.version").getString("version");
      return new String[] {"udf-bridge " + version};
    }
  }
}
