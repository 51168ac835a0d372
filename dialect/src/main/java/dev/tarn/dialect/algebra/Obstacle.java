package dev.tarn.dialect.algebra;

/** What no {@link Operator} can stand for. Its message completes "the query has". */
public final class Obstacle extends RuntimeException {

  private static final long serialVersionUID = 1L;

  public Obstacle(String what) {
    super(what);
  }
}
