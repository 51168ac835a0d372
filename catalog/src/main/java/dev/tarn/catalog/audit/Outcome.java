package dev.tarn.catalog.audit;

/** What became of a change. */
public enum Outcome {
  /** Its transaction is open, or was when its process ended. */
  PENDING,
  COMMITTED,
  ROLLED_BACK,
  /** The metadata database was lost in the middle of the commit. */
  UNKNOWN
}
