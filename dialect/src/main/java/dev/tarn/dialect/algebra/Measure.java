package dev.tarn.dialect.algebra;

import java.util.Optional;

/** What is computed of a group's rows. An {@code argument} is NULL in a row that does not count. */
public sealed interface Measure {

  String name();

  /** The call of the aggregate function. */
  String sql();

  /** Without an argument, it counts all rows. */
  record Count(String name, Optional<String> argument) implements Measure {
    @Override
    public String sql() {
      return "count(" + argument.orElse("*") + ")";
    }
  }

  /**
   * An exact sum.
   *
   * @param type as SQL
   * @param count the measure that counts its values
   */
  record Sum(String name, String argument, String type, String count) implements Measure {
    @Override
    public String sql() {
      return "CAST(sum(" + argument + ") AS " + type + ")";
    }
  }

  /** The least or the greatest value. */
  record Extreme(String name, String argument, boolean greatest) implements Measure {
    public String function() {
      return greatest ? "max" : "min";
    }

    @Override
    public String sql() {
      return function() + "(" + argument + ")";
    }
  }

  /** Any other, which only all of a group's rows can tell. */
  record Opaque(String name, String sql) implements Measure {}
}
