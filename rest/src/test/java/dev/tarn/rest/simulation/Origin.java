package dev.tarn.rest.simulation;

import dev.tarn.rest.simulation.ModelLake.Version;

/**
 * What a commit has to do with another, besides its parent.
 *
 * @param of the commit that it merged, picked, reverted or restored
 */
record Origin(Kind kind, Version of) {
  enum Kind {
    MERGE,
    PICK,
    REVERT,
    RESTORE
  }
}
