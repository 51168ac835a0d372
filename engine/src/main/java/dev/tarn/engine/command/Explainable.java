package dev.tarn.engine.command;

import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.Query;

/** A command that EXPLAIN takes. */
public interface Explainable extends Command {
  /** Binds the query that does the command's reading. */
  Query bindForExplain(Pipeline pipeline);

  /** Whether EXPLAIN ANALYZE must also execute the command, for what it changes. */
  default boolean changesRows() {
    return true;
  }
}
