package dev.tarn.cli.sql;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;

/** Reads statements from a person, with editing, history and completion. */
public final class Shell {
  private static final String HELP =
      """
      End a statement with a semicolon. Tab completes, Ctrl-R searches the history, Ctrl-C cancels.
        \\d        list the tables
        \\d NAME   describe a table or view
        \\timing   show how long statements take, or stop showing it
        \\q        quit
      """;

  private final Conversation conversation;
  private final Runner runner;
  private final Terminal terminal;
  private final Completions completions;
  private final LineReader reader;
  private boolean timing;

  private Shell(Conversation conversation, Runner runner, Terminal terminal, Path history) {
    this.conversation = conversation;
    this.runner = runner;
    this.terminal = terminal;
    completions = new Completions(conversation);
    reader =
        LineReaderBuilder.builder()
            .appName("tarn")
            .terminal(terminal)
            .parser(new ShellParser())
            .completer(completions)
            .history(new ShellHistory())
            .variable(LineReader.HISTORY_FILE, ShellHistory.privateFile(history).orElse(null))
            .variable(LineReader.SECONDARY_PROMPT_PATTERN, "%P -> ")
            // In SQL, neither ! nor a backslash is the shell's to interpret.
            .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
            .option(LineReader.Option.CASE_INSENSITIVE, true)
            .option(LineReader.Option.INSERT_TAB, true)
            .build();
  }

  /** Returns when the user quits. */
  public static void run(Conversation conversation, Runner runner, Path history)
      throws IOException {
    // Probing for grapheme support would swallow what was typed ahead.
    try (Terminal terminal =
        TerminalBuilder.builder().system(true).graphemeCluster(false).build()) {
      terminal.handle(Terminal.Signal.INT, signal -> runner.cancel());
      new Shell(conversation, runner, terminal, history).loop();
    }
  }

  private void loop() {
    System.err.println("End statements with a semicolon. \\? gives help, and \\q quits.");
    for (Optional<String> entry = read(); entry.isPresent(); entry = read()) {
      if (!ShellParser.isShellCommand(entry.get())) {
        runSql(entry.get());
      } else if (!runShellCommand(entry.get().replaceFirst("[;\\s]+$", "").strip())) {
        return;
      }
    }
  }

  private Optional<String> read() {
    String prompt =
        switch (conversation.status()) {
          case IDLE -> "tarn=> ";
          case OPEN -> "tarn=*> ";
          case FAILED -> "tarn=!> ";
        };
    try {
      return Optional.of(reader.readLine(prompt));
    } catch (UserInterruptException discarded) {
      return Optional.of("");
    } catch (EndOfFileException end) {
      return Optional.empty();
    }
  }

  /** Returns whether the shell goes on. */
  private boolean runShellCommand(String command) {
    String[] words = command.split("\\s+", 2);
    switch (words[0].toLowerCase(Locale.ROOT)) {
      case "\\q", "quit", "exit" -> {
        return false;
      }
      case "\\?", "help" -> System.err.print(HELP);
      case "\\d", "\\dt" -> runSql(words.length == 1 ? "SHOW TABLES" : "DESCRIBE " + words[1]);
      case "\\timing" -> {
        timing = words.length == 1 ? !timing : words[1].equalsIgnoreCase("on");
        System.err.println(timing ? "Timing is on." : "Timing is off.");
      }
      default ->
          System.err.println(
              "There is no command " + Printable.line(words[0]) + ". \\? lists them.");
    }
    return true;
  }

  private void runSql(String sql) {
    long start = System.nanoTime();
    runner.run(Passage.of(sql), this::typedCopyData);
    completions.forgetNames();
    if (timing && !sql.isBlank()) {
      System.err.printf(Locale.ROOT, "Time: %.1f ms%n", (System.nanoTime() - start) / 1e6);
    }
  }

  private InputStream typedCopyData() {
    return new CopyLines(new TypedLines(terminal, runner));
  }
}
