package dev.tarn.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A file of SQL with its answers.
 *
 * <ul>
 *   <li>{@code > SQL} runs on the first connection and {@code s1> SQL} on another, both as admin.
 *       Any other name, as in {@code ana> SQL}, is a user's. Indented lines continue it. The lines
 *       below are its rows, with {@code |} between values.
 *   <li>{@code OK tag} expects a command tag; {@code ERROR 42P01 word…} a SQLSTATE or its start,
 *       and words of the message; {@code HAS text} a row that holds the text.
 *   <li>{@code :let x} keeps the next statement's value as {@code $x}. {@code :crash} restarts.
 *   <li>{@code :eventually} repeats the next statement until it agrees. {@code :hides text} wants
 *       the text neither in its rows nor in its error. {@code :file path text} writes a file under
 *       {@code $FILES}, with {@code \n} and {@code \r} for line ends.
 *   <li>{@code :standard} says that PostgreSQL gives the same answers, which a test then checks.
 *   <li>{@code :layout} says that the next statement looks at files, snapshots or the count of
 *       commits. Where the lake stores its rows in an unusual way, it must only end with the same
 *       SQLSTATE.
 * </ul>
 */
public record Script(Path file, boolean standard, List<Step> steps) {
  private static final Pattern STATEMENT = Pattern.compile("(\\w*)> (.*)");

  private static final Pattern GIVEN = Pattern.compile("\\$([A-Z_]+)");

  public record Step(int line, String connection, StringBuilder sql, List<String> expected) {}

  /** A statement's outcome: rows and a tag, or a SQLSTATE and a message. */
  public record Outcome(List<String> rows, String tag, String sqlState, String message) {}

  /** What a script is played on. */
  public interface Subject {
    /** The user as whom a connection logs in. */
    static String userOf(String connection) {
      return connection.matches("(s[0-9]+)?") ? "admin" : connection;
    }

    Outcome run(String connection, String sql) throws Exception;

    void restart() throws Exception;

    /** The value of a variable that the script does not set, such as {@code FILES}. */
    default Optional<String> variable(String name) throws Exception {
      return Optional.empty();
    }

    /** False if tails are off, or if upkeep runs between the statements. */
    default boolean storesAsUsual() {
      return true;
    }
  }

  public static Script read(Path file) {
    List<String> lines;
    try {
      lines = Files.readAllLines(file);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    List<Step> steps = new ArrayList<>();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i);
      Matcher statement = STATEMENT.matcher(line);
      if (statement.matches()) {
        steps.add(
            new Step(
                i + 1,
                statement.group(1),
                new StringBuilder(statement.group(2)),
                new ArrayList<>()));
      } else if (line.startsWith(":")) {
        steps.add(new Step(i + 1, ":", new StringBuilder(line), List.of()));
      } else if (line.startsWith("  ")) {
        steps.get(steps.size() - 1).sql().append('\n').append(line);
      } else if (!line.isEmpty() && !line.startsWith("-- ")) {
        steps.get(steps.size() - 1).expected().add(line);
      }
    }
    return new Script(file, lines.contains(":standard"), steps);
  }

  /** Plays every step, and returns what went otherwise than expected. */
  public List<String> play(Subject subject) throws Exception {
    List<String> faults = new ArrayList<>();
    Map<String, String> variables = new TreeMap<>(Comparator.reverseOrder());
    String kept = null;
    boolean layout = false;
    boolean eventually = false;
    List<String> hidden = new ArrayList<>();
    for (Step step : steps) {
      for (MatchResult use : GIVEN.matcher(step.sql() + " " + step.expected()).results().toList()) {
        subject.variable(use.group(1)).ifPresent(value -> variables.put(use.group(1), value));
      }
      String sql = fill(step.sql().toString(), variables);
      if (sql.equals(":crash")) {
        subject.restart();
      } else if (sql.startsWith(":let ")) {
        kept = sql.substring(":let ".length());
      } else if (sql.equals(":layout")) {
        layout = true;
      } else if (sql.equals(":eventually")) {
        eventually = true;
      } else if (sql.startsWith(":hides ")) {
        hidden.add(sql.substring(":hides ".length()));
      } else if (sql.startsWith(":file ")) {
        writeFile(Path.of(subject.variable("FILES").orElseThrow()), sql.split(" ", 3));
      } else if (!sql.equals(":standard")) {
        List<String> expected =
            step.expected().stream().map(line -> fill(line, variables)).toList();
        Outcome outcome = subject.run(step.connection(), sql);
        for (long start = System.nanoTime();
            eventually
                && !agrees(outcome, expected)
                && System.nanoTime() - start < Patience.LONGEST.toNanos(); ) {
          Patience.pause();
          outcome = subject.run(step.connection(), sql);
        }
        boolean excused =
            layout
                && !subject.storesAsUsual()
                && outcome.sqlState().isEmpty()
                && !isError(expected);
        if (kept != null && outcome.rows().size() == 1) {
          variables.put(kept, outcome.rows().get(0));
        } else if (kept != null
            || hidden.stream().anyMatch(outcome.toString()::contains)
            || !(excused || agrees(outcome, expected))) {
          faults.add(
              "%s:%d: %s%n  expected %s%n  but got %s%n"
                  .formatted(file.getFileName(), step.line(), sql, step.expected(), outcome));
          if (eventually) {
            // What follows would wait in vain too.
            break;
          }
        }
        layout = false;
        eventually = false;
        hidden.clear();
        kept = null;
      }
    }
    return faults;
  }

  /** The file appears whole, as an object in a bucket does. */
  private static void writeFile(Path folder, String[] words) throws IOException {
    Path file = folder.resolve(words[1]);
    Files.createDirectories(file.getParent());
    Path draft =
        Files.writeString(
            folder.resolveSibling("draft"), words[2].replace("\\n", "\n").replace("\\r", "\r"));
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  private static String fill(String text, Map<String, String> variables) {
    for (Map.Entry<String, String> variable : variables.entrySet()) {
      text = text.replace("$" + variable.getKey(), variable.getValue());
    }
    return text;
  }

  private static boolean isError(List<String> expected) {
    return !expected.isEmpty() && expected.get(0).startsWith("ERROR ");
  }

  private static boolean agrees(Outcome outcome, List<String> expected) {
    String first = expected.isEmpty() ? "" : expected.get(0);
    if (isError(expected)) {
      List<String> words = List.of(first.split(" ", -1));
      return outcome.sqlState().startsWith(words.get(1))
          && words.stream().skip(2).allMatch(outcome.message()::contains);
    } else if (!outcome.sqlState().isEmpty()) {
      return false;
    } else if (first.startsWith("HAS ")) {
      return expected.stream()
          .allMatch(
              line ->
                  outcome.rows().stream()
                      .anyMatch(row -> row.contains(line.substring("HAS ".length()))));
    }
    return first.startsWith("OK ")
        ? outcome.tag().equals(first.substring("OK ".length()))
        : outcome.rows().equals(expected);
  }

  @Override
  public String toString() {
    return file.getFileName().toString();
  }
}
