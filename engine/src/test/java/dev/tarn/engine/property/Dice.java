package dev.tarn.engine.property;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** Seeded choices. */
public final class Dice {
  private final Random random;

  // Random's first numbers hardly differ between neighbouring seeds.
  public Dice(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  public int below(int bound) {
    return random.nextInt(bound);
  }

  public boolean oneIn(int times) {
    return below(times) == 0;
  }

  public <T> T pick(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  public String pick(String... choices) {
    return pick(List.of(choices));
  }

  /** Between one and {@code most} of the choices, in any order. */
  public <T> List<T> some(List<T> choices, int most) {
    List<T> shuffled = new ArrayList<>(choices);
    Collections.shuffle(shuffled, random);
    return shuffled.subList(0, 1 + below(Math.min(most, shuffled.size())));
  }
}
