package dev.tarn.cli;

import dev.tarn.cli.demo.Tour;
import dev.tarn.cli.sql.Conversation;
import dev.tarn.cli.sql.LocalConversation;
import dev.tarn.cli.sql.Output;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.pipeline.Pipelines;
import dev.tarn.server.Server;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tarn demo}. */
@Command(name = "demo", description = "Makes a sample lake in a new folder and runs a short tour.")
final class DemoCommand implements Callable<Integer> {
  private static final String FOLDER = "tarn-demo";

  @Option(names = "--serve", description = "Keeps serving the lake after the tour.")
  boolean serve;

  @Option(
      names = "--lake",
      paramLabel = "DIR",
      description = "A new or empty folder for the lake. Default: ./tarn-demo, numbered if taken")
  @Nullable Path directory;

  @Mixin EngineFlags engineFlags = new EngineFlags();
  @Mixin ServerFlags serverFlags = new ServerFlags();
  @Mixin UpkeepFlags upkeepFlags = new UpkeepFlags();
  @Mixin PipelineFlags pipelineFlags = new PipelineFlags();

  private final Output output = Output.standard();

  @Override
  public Integer call() throws IOException {
    if (serve) {
      serverFlags.check();
    }
    Path folder = directory == null ? newFolder() : requireEmpty(directory);
    try (Lake lake = Lake.open(engineFlags.options(folder), new Pipelines())) {
      output.print(
          "Making a sample lake in "
              + folder
              + ": 1,000 customers, and an export of 100,000 orders.\n");
      output.flush();
      try (Conversation conversation =
          new LocalConversation(lake, Lake.SUPERUSER, Optional.empty(), output)) {
        if (!new Tour(conversation, output).run()) {
          return ExitCode.SOFTWARE;
        }
      }
      output.print("\nThe tables are plain Iceberg, in " + folder.resolve("warehouse") + ".\n");
      output.flush();
      if (serve) {
        serve(lake, folder);
      } else {
        printNextSteps(folder, tarn("serve", folder));
      }
    }
    return ExitCode.OK;
  }

  private void serve(Lake lake, Path folder) {
    StopSignal stop = StopSignal.listen();
    // A password is made only once the ports are ours, or a failure would leave it unseen.
    try (Server server = serverFlags.start(lake)) {
      String password = AdminPassword.ensure(lake).orElse("\"$" + AdminPassword.VARIABLE + "\"");
      printNextSteps(
          folder, "PGPASSWORD=" + password + " psql " + shellWord(serverFlags.url(server)));
      System.err.println("Serving until Ctrl-C.");
      upkeepFlags.beside(lake, () -> pipelineFlags.beside(lake, stop::await));
    }
  }

  private void printNextSteps(Path folder, String forClients) {
    output.print("Go on from here:\n\n");
    for (String line :
        List.of(
            forClients,
            tarn("load", folder) + " your.csv --into your_table",
            tarn("sql", folder))) {
      output.print("  " + line + "\n");
    }
    output.print("\n");
    output.flush();
  }

  private static Path newFolder() throws IOException {
    for (int number = 1; ; number++) {
      try {
        return Files.createDirectory(Path.of(number == 1 ? FOLDER : FOLDER + "-" + number));
      } catch (FileAlreadyExistsException taken) {
        // The next number may be free.
      }
    }
  }

  private static Path requireEmpty(Path folder) throws IOException {
    if (Files.exists(folder)) {
      String[] entries = folder.toFile().list();
      if (entries == null || entries.length > 0) {
        throw new TarnException(
                ErrorCode.WRONG_STATE,
                "the demo needs a new or empty folder, and %s is neither",
                folder)
            .withHint("Name another with --lake.");
      }
    }
    return folder;
  }

  /** A command on the lake, spelled as this program was called. */
  private static String tarn(String command, Path folder) {
    return shellWord(System.getProperty("tarn.command", "tarn"))
        + " "
        + command
        + " --lake "
        + shellWord(folder.toString());
  }

  private static String shellWord(String text) {
    return text.matches("[\\w./:@-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}
