package dev.tarn.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tarn.cli.sql.Conversation;
import dev.tarn.cli.sql.Format;
import dev.tarn.cli.sql.Output;
import dev.tarn.cli.sql.Passage;
import dev.tarn.cli.sql.Runner;
import dev.tarn.engine.Statement;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * Fills an empty lake and shows each feature on it. A chapter is a script that opens with comments:
 * its title, and then what it shows. To add one, write the script and name it in {@link #CHAPTERS}.
 */
public final class Tour {
  private static final List<String> CHAPTERS =
      List.of("partitions", "pruning", "transactions", "merge", "time-travel", "branches");

  private final Conversation conversation;
  private final Output output;

  public Tour(Conversation conversation, Output output) {
    this.conversation = conversation;
    this.output = output;
  }

  /** Returns whether every statement succeeded. A failure has been reported. */
  public boolean run() {
    for (Statement statement : Statement.split(script("sample"))) {
      conversation.run(statement, row -> {}, InputStream.nullInputStream());
    }
    Runner runner = new Runner(conversation, Format.TABLE, output);
    for (int i = 0; i < CHAPTERS.size(); i++) {
      String script = script(CHAPTERS.get(i));
      printOpening(i + 1, script);
      for (Statement statement : Statement.split(script)) {
        output.print("\ntarn=> " + statement.sql().replace("\n", "\n       ") + ";\n");
        output.flush();
        if (!runner.run(Passage.of(statement.sql()), InputStream::nullInputStream)) {
          return false;
        }
      }
    }
    return true;
  }

  private void printOpening(int number, String script) {
    List<String> comments =
        script
            .lines()
            .takeWhile(line -> line.startsWith("-- "))
            .map(line -> line.substring(3))
            .toList();
    String title = number + ". " + comments.get(0);
    output.print("\n" + title + "\n" + "=".repeat(title.length()) + "\n");
    comments.stream().skip(1).forEach(line -> output.print(line + "\n"));
  }

  private static String script(String name) {
    try (InputStream script = Tour.class.getResourceAsStream(name + ".sql")) {
      return new String(requireNonNull(script).readAllBytes(), UTF_8);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
