package dev.tarn.rest.simulation;

/** Why the model merges three versions. */
enum Purpose {
  /** A merge or a pick. */
  BRING,
  /** A revert, which puts columns back in their places, and takes no later value with one. */
  UNDO,
  /** A finished change goes over what was committed meanwhile. */
  REBASE
}
