package dev.tarn.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Storing;
import dev.tarn.engine.storage.Buckets;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.Started;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random work has the same outcome on Tarn as on PostgreSQL. {@code -Dseed=n} plays one seed. */
class PostgresPropertyTest {
  @Started private static Postgres postgres;

  @TempDir Path folder;

  static LongStream fewSeeds() {
    return seeds(1, 3);
  }

  static LongStream manySeeds() {
    return seeds(4, 120);
  }

  /** Every other lake is in a bucket, and the ways of storing take turns. */
  private Twins twinsFor(long seed) throws SQLException {
    return new Twins(
        seed,
        postgres,
        seed % 2 == 0 ? Buckets.lakeIn(folder) : LakeOptions.in(folder),
        List.of(Storing.values()).get(Math.floorMod(seed, Storing.values().length)));
  }

  private static LongStream seeds(long first, long last) {
    Long chosen = Long.getLong("seed");
    return chosen == null ? LongStream.rangeClosed(first, last) : LongStream.of(chosen);
  }

  @ParameterizedTest
  @MethodSource("fewSeeds")
  void statementsAgree(long seed) throws SQLException {
    try (Twins twins = twinsFor(seed)) {
      new History(twins, new Dice(seed)).play(80);
      assertThat(twins.problems()).isEmpty();
    }
  }

  @ParameterizedTest
  @MethodSource("fewSeeds")
  void theSameTransactionsCommit(long seed) throws SQLException {
    try (Twins twins = twinsFor(seed)) {
      new Interleaving(twins, new Dice(seed)).play(60);
      assertThat(twins.problems()).isEmpty();
    }
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("manySeeds")
  void statementsAgreeForManySeeds(long seed) throws SQLException {
    statementsAgree(seed);
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("manySeeds")
  void theSameTransactionsCommitForManySeeds(long seed) throws SQLException {
    theSameTransactionsCommit(seed);
  }
}
