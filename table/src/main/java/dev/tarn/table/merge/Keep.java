package dev.tarn.table.merge;

/** The side whose rows stand where both have changed the same. */
public enum Keep {
  SOURCE,
  TARGET
}
