package dev.tarn.table.changes;

import dev.tarn.duck.DuckSession;
import dev.tarn.duck.plan.Demand;
import dev.tarn.table.schema.TableColumn;
import java.util.List;

/** Rows that a table has gained and lost, under one set of columns. */
public interface Changes {
  /** The table's columns. One that was replaced by a narrower keeps its wider type. */
  List<TableColumn> columns();

  /** What follows them. */
  ChangeColumns own();

  /**
   * Finds the changed rows.
   *
   * @param shown some of {@link #columns}, possibly under other names, which {@code demand} uses
   */
  Opened open(DuckSession session, List<TableColumn> shown, Demand demand);

  /** Changed rows that one session can read until this is closed. */
  interface Opened extends AutoCloseable {
    /** Gives, in no order, the columns that were asked for and then {@link Changes#own}. */
    String sql();

    @Override
    void close();
  }
}
