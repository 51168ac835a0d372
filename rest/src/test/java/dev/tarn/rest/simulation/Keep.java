package dev.tarn.rest.simulation;

/** The side that wins a conflict of rows. */
enum Keep {
  NEITHER,
  SOURCE,
  TARGET;

  String sql() {
    return this == NEITHER ? "" : " ON CONFLICT KEEP " + this;
  }
}
