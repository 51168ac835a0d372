package dev.tarn.rest.simulation;

import dev.tarn.engine.LakeOptions;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code -Dseed=7} plays one seed, and {@code -Dseed=1000-1999} a range. */
class SimulationTest {
  @Test
  void theLakeAgreesWithTheModel() throws InterruptedException {
    play(seeds(1, 200));
  }

  @Tag("long")
  @Test
  void theLakeAgreesWithTheModelForManySeeds() throws InterruptedException {
    play(seeds(201, 10_000));
  }

  private static void play(List<Long> seeds) throws InterruptedException {
    Cases.play(seeds, (seed, folder) -> Simulation.play(seed, LakeOptions.in(folder)));
  }

  private static List<Long> seeds(long first, long last) {
    List<String> ends = List.of(System.getProperty("seed", first + "-" + last).split("-", -1));
    return LongStream.rangeClosed(
            Long.parseLong(ends.get(0)), Long.parseLong(ends.get(ends.size() - 1)))
        .boxed()
        .toList();
  }
}
