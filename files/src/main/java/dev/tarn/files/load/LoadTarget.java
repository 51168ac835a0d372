package dev.tarn.files.load;

import dev.tarn.common.Column;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.duck.DuckSession;
import java.util.List;
import java.util.Optional;

/** The table that a load fills. */
public interface LoadTarget {
  /**
   * A column that a load may fill.
   *
   * @param required whether NULL is a bad value
   */
  record Slot(Column column, boolean required) {}

  /** A query for some of the rows. The table's columns that are not among its own take defaults. */
  record Selection(List<Column> columns, String sql) {}

  /** How a table's columns follow its files. */
  enum Growth {
    /** They fit the files of the load that makes the table, and stay. */
    NONE,
    /** They are made once, with room for the values of later files. */
    ONCE,
    /** They are added and widened as files need. */
    ALWAYS
  }

  /**
   * A column, or a field within one, and the type that it is to have.
   *
   * @param path has {@code element} for what is in an array, and {@code value} for what is in a map
   * @param added false if it exists, and is widened
   */
  record Change(List<String> path, SqlType type, boolean added) {}

  default Growth growth() {
    return Growth.NONE;
  }

  /**
   * Changes the table, or makes it of the added columns. It is asked only of one that has growth.
   */
  default void grow(List<Change> changes) {
    throw new IllegalStateException("table " + name() + " does not grow");
  }

  /** A column of text, not among the slots, that takes the name of each row's file. */
  default Optional<String> fileColumn() {
    return Optional.empty();
  }

  /** What messages call the table. */
  String name();

  /** What a statement calls it. */
  default String sqlName() {
    return Quoting.identifierIfNeeded(name());
  }

  /** The columns to fill, or absent if the table is to be made from the files. */
  Optional<List<Slot>> slots();

  /**
   * Writes rows, and returns their number. After a failure, which must leave nothing, it may be
   * called again.
   *
   * @param columns those of the table, or for a new one those that it is to have
   */
  long write(DuckSession session, List<Column> columns, List<Selection> selections);
}
