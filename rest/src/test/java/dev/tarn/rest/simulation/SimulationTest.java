package dev.tarn.rest.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.LakeOptions;
import dev.tarn.testing.Postgres;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * {@code -Dseed=7} plays one seed, and {@code -Dseed=7,1000-1999} several. With {@code -Devery=3}
 * only its seeds of branches are played.
 */
class SimulationTest {
  @Test
  void theLakeAgreesWithTheModel() throws InterruptedException {
    Map<Sight, Integer> sights = play(seeds(1, 200));
    if (System.getProperty("seed") == null) {
      assertThat(sights).as("what the seeds came upon").containsOnlyKeys(Sight.values());
    }
  }

  @Test
  void aBaseThatCleanUpReleasesDuringAMergeStillServesTheNext() throws InterruptedException {
    assertThat(play(List.of(9639L))).containsKey(Sight.MERGE_AT_AN_EARLIER_COMMIT);
  }

  @Tag("long")
  @Test
  void theLakeAgreesWithTheModelForManySeeds() throws InterruptedException {
    play(seeds(201, 10_000));
  }

  @Tag("long")
  @Test
  void theLakeAgreesWithTheModelOnPostgres() throws Exception {
    try (Postgres postgres = Postgres.start()) {
      Cases.play(
          seeds(1, 200),
          (seed, folder) ->
              Simulation.play(seed, LakeOptions.in(folder).withMetadata(newDatabase(postgres))));
    }
  }

  private static synchronized String newDatabase(Postgres postgres) {
    try {
      return postgres.newDatabase();
    } catch (SQLException failure) {
      throw new IllegalStateException(failure);
    }
  }

  @Test
  void aSeedPlaysTheSameStepsAgain() throws InterruptedException {
    Cases.play(
        seeds(1, 4),
        (seed, folder) ->
            assertThat(steps(seed, folder.resolve("second")))
                .isEqualTo(steps(seed, folder.resolve("first"))));
  }

  private static String steps(long seed, Path folder) {
    return Simulation.play(seed, LakeOptions.in(folder))
        .toString()
        .replace(folder.toString(), "")
        // The files of one batch are written in no set order.
        .replaceAll("write \\*\\.(json|avro)", "write metadata")
        .replaceAll("[-0-9a-f]{16,}", "id");
  }

  /** Returns how many seeds came upon each sight. */
  private static Map<Sight, Integer> play(List<Long> seeds) throws InterruptedException {
    Map<Sight, Integer> sights = new ConcurrentSkipListMap<>();
    Cases.play(
        seeds,
        (seed, folder) ->
            Simulation.play(seed, LakeOptions.in(folder))
                .sights()
                .forEach(sight -> sights.merge(sight, 1, Integer::sum)));
    System.out.printf("Of %d seeds: %s%n", seeds.size(), sights);
    return sights;
  }

  private static List<Long> seeds(long first, long last) {
    return Stream.of(System.getProperty("seed", first + "-" + last).split(",", -1))
        .map(range -> List.of(range.split("-", -1)))
        .flatMap(
            ends ->
                Simulation.seeds(
                    Long.parseLong(ends.get(0)), Long.parseLong(ends.get(ends.size() - 1)))
                    .stream())
        .toList();
  }
}
