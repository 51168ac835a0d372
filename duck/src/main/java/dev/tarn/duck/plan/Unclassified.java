package dev.tarn.duck.plan;

/** A plan holds something of which nobody has said how values pass through it. */
final class Unclassified extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Unclassified(String what) {
    super(what);
  }
}
