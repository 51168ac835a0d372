package dev.tarn.dialect.routine;

import org.jspecify.annotations.Nullable;

/** A function of text. It fails with a {@link TarnException}. */
@FunctionalInterface
interface Routine {
  @Nullable String apply(Arguments arguments);

  /** The same function, but NULL wherever an argument is. */
  static Routine strict(Routine routine) {
    return arguments -> arguments.anyNull() ? null : routine.apply(arguments);
  }
}
