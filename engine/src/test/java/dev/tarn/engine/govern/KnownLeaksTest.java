package dev.tarn.engine.govern;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.Storing;
import dev.tarn.testing.Mutant;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The ways in which DuckDB itself would tell of hidden values. The marks on a query's expressions
 * close most of them a second time, so a defence is shown to count with the marks taken out.
 */
class KnownLeaksTest {
  static final Mutant NO_MARKS =
      new Mutant(
          "DuckDB decides what can fail",
          "dialect:Expressions",
          "context.values().hidesValues() ?",
          "false ? ");
  static final Mutant NO_SECURE_VIEW =
      new Mutant(
          "a policy is no barrier",
          "engine:query/Relations",
          "filters ? \"SECURE VIEW \"",
          "false ? \"SECURE VIEW \"");

  /** {@code closedBy} is the defence without which it leaks. */
  record Leak(String sql, Mutant closedBy) {}

  private static final List<Leak> LEAKS =
      List.of(
          new Leak(
              "SELECT count(*) FROM joined a JOIN visible z ON a.b::int = z.id WHERE z.id < 20",
              NO_SECURE_VIEW),
          new Leak(
              "SELECT count(*) FROM compared WHERE epoch_ns(d) > 0",
              new Mutant(
                  "the optimizer learns a file's bounds",
                  "table:scan/ScanBuilder",
                  "&& files.size() == 1;",
                  "&& false;")),
          new Leak(
              "SELECT max(list_distance(lf, [1, 2, 3])) FROM compared",
              new Mutant(
                  "lists share their elements",
                  "engine:query/RuleCompiler",
                  "return restriction.rows().isOn() &&",
                  "return false &&")),
          new Leak("SELECT count(*) FROM joined WHERE 'SECRE' || 'T(%[{x' LIKE s", NO_MARKS),
          new Leak("SELECT bool_or('SECRE' || 'T(%[{x' LIKE s) FROM compared", NO_MARKS));

  static LongStream leaks() {
    return LongStream.range(0, LEAKS.size());
  }

  @Test
  void allAreClosed(@TempDir Path folder) {
    try (TwoLakes lakes = new TwoLakes(folder, Storing.FILES, 80)) {
      LEAKS.forEach(leak -> assertThat(lakes.same(leak.sql()).error()).isEmpty());
    }
  }

  @ParameterizedTest
  @MethodSource("leaks")
  void theDefenceIsStillWhereTheMutantTakesItOut(long leak) throws IOException {
    assertThat(LEAKS.get((int) leak).closedBy().text()).contains("false");
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("leaks")
  void eachOpensWithoutItsDefence(long leak, @TempDir Path folder) throws Exception {
    List<Mutant> without =
        Stream.of(NO_MARKS, LEAKS.get((int) leak).closedBy()).distinct().toList();
    assertThat(Mutant.failure(without, KnownLeaksTest.class, leak, folder.resolve("open")))
        .hasValueSatisfying(failure -> assertThat(failure).hasMessageContaining("Seen["));
    if (without.size() > 1) {
      assertThat(NO_MARKS.failure(KnownLeaksTest.class, leak, folder.resolve("closed"))).isEmpty();
    }
  }

  static void play(long leak, Path folder) {
    try (TwoLakes lakes = new TwoLakes(folder, Storing.FILES, 80)) {
      lakes.same(LEAKS.get((int) leak).sql());
    }
  }
}
