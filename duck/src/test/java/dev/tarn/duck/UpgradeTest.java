package dev.tarn.duck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Fails when DuckDB brings a kind of node or an optimizer that nobody has judged. A new node may be
 * a way to rows, and a new optimizer may move a user's expression past a row policy.
 */
class UpgradeTest {
  private static final Pattern CANDIDATE = Pattern.compile("\"([A-Z_]+)\"");

  private static Duck duck;
  private static DuckSession session;

  @BeforeAll
  static void start(@TempDir Path folder) {
    duck = Duck.confined(new DuckOptions(folder, Optional.empty(), OptionalInt.empty()), List.of());
    session = duck.session();
  }

  @AfterAll
  static void stop() {
    session.close();
    duck.close();
  }

  @ParameterizedTest
  @CsvSource({
    "queries, type, SELECT_NODE",
    "sources, type, EMPTY",
    "expressions, class, CONSTANT",
    "modifiers, type, LIMIT_MODIFIER"
  })
  void everyKindOfNodeHasBeenJudged(String section, String field, String example)
      throws IOException {
    assertThat(kindsBeside(field, example)).containsExactlyInAnyOrderElementsOf(judged(section));
  }

  @Test
  void everyOptimizerHasBeenJudged() throws IOException {
    assertThat(session.list("SELECT name FROM duckdb_optimizers()", row -> row.getString(1)))
        .containsExactlyInAnyOrderElementsOf(judged("optimizers"));
  }

  /**
   * DuckDB lists no kinds, but for a wrong one it names the most similar, so this asks all round.
   */
  private static Set<String> kindsBeside(String field, String example) {
    String tree =
        session
            .list("SELECT json_serialize_sql('SELECT 1 LIMIT 1')::VARCHAR", row -> row.getString(1))
            .get(0);
    Deque<String> guesses = new ArrayDeque<>();
    for (char first = 'A'; first <= 'Z'; first++) {
      for (char second = 'A'; second <= 'Z'; second++) {
        guesses.add("" + first + second);
      }
    }
    Set<String> kinds = new TreeSet<>();
    while (!guesses.isEmpty()) {
      String wrong =
          tree.replace(
              "\"%s\":\"%s\"".formatted(field, example),
              "\"%s\":\"%s?\"".formatted(field, guesses.pop()));
      Throwable failure =
          catchThrowable(() -> session.execute("SELECT json_deserialize_sql(?::JSON)", wrong));
      String report = failure.getCause().getMessage().replace("\\\"", "\"");
      CANDIDATE
          .matcher(report.substring(Math.max(0, report.indexOf("Candidates"))))
          .results()
          .map(kind -> kind.group(1))
          .filter(kinds::add)
          .forEach(guesses::add);
    }
    return kinds;
  }

  private static List<String> judged(String section) throws IOException {
    String text = Files.readString(Path.of("src/test/resources/judged-nodes.txt"));
    return Stream.of(text.split("\\["))
        .filter(part -> part.startsWith(section))
        .flatMap(part -> part.lines().skip(1))
        .filter(line -> !line.isBlank() && !line.startsWith("--"))
        .flatMap(line -> Stream.of(line.split(" ")))
        .toList();
  }
}
