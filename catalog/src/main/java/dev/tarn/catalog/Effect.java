package dev.tarn.catalog;

/** What kind of thing a commit did to an object. */
public enum Effect {
  /** A user changed its rows, its definition or its name. */
  ROWS,
  /** A user only deleted rows, or updated them and left their primary key alone. */
  UPDATED,
  /** Upkeep changed how it is stored, and no answer. */
  MOVED,
  /** A user put another version in its place, which need not follow from the last. */
  REPLACED
}
