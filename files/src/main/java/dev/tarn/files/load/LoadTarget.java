package dev.tarn.files.load;

import dev.tarn.common.Column;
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

  /** What messages call the table. */
  String name();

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
