package dev.tarn.table.schema;

import java.util.function.Function;

/** One value as a base, a source and a target have it. */
public record ThreeWay<T>(T base, T source, T target) {
  public <R> ThreeWay<R> map(Function<T, R> part) {
    return new ThreeWay<>(part.apply(base), part.apply(source), part.apply(target));
  }

  /** Whether the source has a change that the target lacks. */
  public boolean brings() {
    return !source.equals(base) && !source.equals(target);
  }

  /** Whether the sides have changed it in different ways. */
  public boolean clashes() {
    return brings() && !target.equals(base);
  }

  /** The changed value. In a clash, it is the target's. */
  public T merged() {
    return brings() && !clashes() ? source : target;
  }

  /** A clash in words, with the way out. */
  public static String clashOf(String what) {
    return "the two sides have changed " + what + " in different ways; make them agree";
  }
}
