package dev.tarn.cli;

import static java.util.Objects.requireNonNull;

import dev.tarn.cli.sql.Conversation;
import dev.tarn.cli.sql.Format;
import dev.tarn.cli.sql.Keyboard;
import dev.tarn.cli.sql.LocalConversation;
import dev.tarn.cli.sql.Output;
import dev.tarn.cli.sql.Passage;
import dev.tarn.cli.sql.RemoteConversation;
import dev.tarn.cli.sql.Runner;
import dev.tarn.cli.sql.ServerUrl;
import dev.tarn.cli.sql.Shell;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code tarn sql}. */
@Command(name = "sql", description = "Runs SQL from -c, -f or a pipe, or opens a shell.")
final class SqlCommand implements Callable<Integer> {
  @Option(names = "-c", paramLabel = "SQL", description = "Statements to run. May be repeated.")
  List<String> commands = new ArrayList<>();

  @Option(
      names = "-f",
      paramLabel = "FILE",
      description = "A script to run, or - for standard input. May be repeated.")
  List<Path> files = new ArrayList<>();

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table, csv, spreadsheet or json. Default: table")
  Format format = Format.TABLE;

  @Option(
      names = "--branch",
      paramLabel = "NAME",
      description = "The branch or tag to start on. Default: main")
  @Nullable String branch;

  @Option(names = "--as", paramLabel = "USER", description = "The user to be. Default: admin")
  @Nullable String user;

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "A server to use instead of a folder: postgresql://USER@HOST:PORT/lake")
  @Nullable String url;

  @Option(
      names = "--history",
      paramLabel = "FILE",
      description = "The shell's history. Default: ~/.tarn_history")
  Path history = Path.of(System.getProperty("user.home"), ".tarn_history");

  @Mixin LakeFlags lakeFlags = new LakeFlags();
  @Spec @Nullable CommandSpec spec;

  @Override
  public Integer call() throws IOException {
    refuseWrongCall();
    Output output = Output.standard();
    Optional<String> branch = Optional.ofNullable(this.branch);
    // A folder named on the command line outranks a server named in the environment.
    if (url != null && !wasGiven("--lake")) {
      ServerUrl server;
      try {
        server = ServerUrl.parse(url, System.getenv());
      } catch (TarnException wrong) {
        throw wrongCall(
            wrong.getMessage() + "\n--url takes the form postgresql://USER@HOST:PORT/lake");
      }
      return converse(
          new RemoteConversation(server, Optional.ofNullable(user), branch, output), output);
    }
    try (Lake lake = lakeFlags.open()) {
      return converse(
          new LocalConversation(lake, Objects.toString(user, Lake.SUPERUSER), branch, output),
          output);
    }
  }

  private void refuseWrongCall() {
    if (!commands.isEmpty() && !files.isEmpty()) {
      throw wrongCall("give either -c or -f, not both");
    }
    if (wasGiven("--url") && wasGiven("--lake")) {
      throw wrongCall("give either --url or --lake, not both");
    }
    for (Path file : files) {
      if (!isStandardInput(file) && (!Files.isReadable(file) || Files.isDirectory(file))) {
        String reason =
            !Files.exists(file)
                ? "it does not exist"
                : Files.isDirectory(file) ? "it is a folder" : "permission denied";
        throw new TarnException(ErrorCode.MISSING_FILE, "could not read \"%s\": %s", file, reason);
      }
    }
  }

  private int converse(Conversation conversation, Output output) throws IOException {
    try (conversation) {
      Runner runner = new Runner(conversation, format, output);
      runner.cancelAtExit();
      boolean succeeded = true;
      if (!commands.isEmpty()) {
        succeeded = commands.stream().allMatch(sql -> runner.run(Passage.of(sql), () -> System.in));
      } else if (!files.isEmpty()) {
        succeeded = runFiles(runner);
      } else if (Keyboard.console().isPresent()) {
        Shell.run(conversation, runner, history);
      } else {
        succeeded = runner.runScript(System.in, "<stdin>");
      }
      runner.warnIfUncommitted();
      return succeeded ? ExitCode.OK : ExitCode.SOFTWARE;
    }
  }

  private boolean runFiles(Runner runner) throws IOException {
    for (Path file : files) {
      try (InputStream script = isStandardInput(file) ? System.in : Files.newInputStream(file)) {
        if (!runner.runScript(script, isStandardInput(file) ? "<stdin>" : file.toString())) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean isStandardInput(Path file) {
    return file.toString().equals("-");
  }

  private boolean wasGiven(String flag) {
    return requireNonNull(spec).commandLine().getParseResult().hasMatchedOption(flag);
  }

  private ParameterException wrongCall(String message) {
    return new ParameterException(requireNonNull(spec).commandLine(), message);
  }
}
