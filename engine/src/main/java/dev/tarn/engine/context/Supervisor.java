package dev.tarn.engine.context;

import dev.tarn.duck.Rows;

/** Holds a statement to the limits of its user, which are known only once the rules are read. */
public interface Supervisor {
  /** For work that is part of another statement. */
  Supervisor NONE =
      new Supervisor() {
        @Override
        public void identified() {}

        @Override
        public Rows limited(Rows rows) {
          return rows;
        }
      };

  /** The session has just read the rules. Throws if the statement may not go on. */
  void identified();

  /** The same rows, which fail once they exceed what a result may hold. */
  Rows limited(Rows rows);
}
