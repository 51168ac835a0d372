package dev.tarn.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.cli.sql.ErrorReport;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Starts the program. It exits with 0 for success, 1 for a failure and 2 for a wrong call. */
public final class Main {
  /** Statements are parsed and rewritten by recursion, as deep as the limit on nesting allows. */
  private static final long STACK_BYTES = 16L << 20;

  private static final String LOG_LEVEL = "org.slf4j.simpleLogger.defaultLogLevel";

  private Main() {}

  public static void main(String[] arguments) {
    // A command reports its own failures. Only a server has news that reaches nobody otherwise.
    boolean serves = arguments.length > 0 && arguments[0].equals("serve");
    System.getProperties().putIfAbsent(LOG_LEVEL, serves ? "warn" : "off");
    // picocli would otherwise load these classes at every start, in case a flag has their type.
    System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
    System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
    new Thread(null, () -> System.exit(run(arguments)), "tarn", STACK_BYTES).start();
  }

  private static int run(String[] arguments) {
    CommandLine commandLine =
        new CommandLine(new TarnCommand())
            .setCaseInsensitiveEnumValuesAllowed(true)
            // SQL and file names may start with @ or hold ${…}, and must arrive as they are.
            .setExpandAtFiles(false)
            .setInterpolateVariables(false)
            .setExecutionExceptionHandler((failure, command, parsed) -> failed(failure));
    try {
      Settings settings = Settings.read(commandLine, System.getenv(), Path.of("tarn.toml"));
      return commandLine
          .setDefaultValueProvider(settings)
          .setParameterExceptionHandler((wrong, given) -> wrongCall(wrong, settings.origin(wrong)))
          .execute(arguments);
    } catch (ParameterException wrong) {
      return wrongCall(wrong, Optional.empty());
    } catch (RuntimeException | Error failure) {
      return failed(failure);
    }
  }

  private static int failed(Throwable failure) {
    ErrorReport.print(failure);
    return ExitCode.SOFTWARE;
  }

  private static int wrongCall(ParameterException wrong, Optional<String> origin) {
    PrintWriter errors = new PrintWriter(System.err, true, UTF_8);
    errors.println("ERROR: " + wrong.getMessage());
    origin.ifPresent(place -> errors.println("The value comes from " + place + "."));
    UnmatchedArgumentException.printSuggestions(wrong, errors);
    errors.printf("See '%s --help'.%n", wrong.getCommandLine().getCommandSpec().qualifiedName());
    return ExitCode.USAGE;
  }
}
