package dev.tarn.rest.simulation;

import java.util.Collection;
import java.util.List;
import java.util.SplittableRandom;

/** Seeded choices. */
final class Dice {
  private final SplittableRandom random;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  boolean oneIn(int times) {
    return below(times) == 0;
  }

  <T> T pick(Collection<T> choices) {
    return List.copyOf(choices).get(below(choices.size()));
  }

  String pick(String... choices) {
    return choices[below(choices.length)];
  }
}
