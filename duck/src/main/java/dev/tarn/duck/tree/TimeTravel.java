package dev.tarn.duck.tree;

/**
 * An AT clause.
 *
 * @param value a SELECT of one column, which is the clause's expression
 */
public record TimeTravel(Unit unit, QueryTree value) {
  /** What the value means. */
  public enum Unit {
    VERSION,
    TIMESTAMP
  }
}
