package dev.tarn.table.purge;

import dev.tarn.catalog.BranchId;
import dev.tarn.duck.plan.Filter;
import dev.tarn.table.Table;
import dev.tarn.table.schema.TableColumn;
import java.util.List;
import java.util.Optional;

/** Chooses the rows that are to go. It meets each stored copy of a row, deleted or not. */
public interface Selector {
  /** Whether the files and pieces that first appear in this commit can hold none. */
  default boolean spares(BranchId branch, long commit) {
    return false;
  }

  /** The columns that it judges by, as the present version has them. */
  List<TableColumn> columns();

  /**
   * That version, whose ids tell what its fields were called before. It is absent if there are no
   * columns.
   */
  Optional<Table> version();

  /** No row that fails this is chosen. It names those columns. */
  Filter filter();

  /** Whether rows that never had one of those columns all go. Else they all stay. */
  boolean takesTheUnjudged();

  /**
   * A query for the {@link Scan#ROW} of the rows that go.
   *
   * @param rowsSql gives the columns, and then that one
   */
  String chosen(String rowsSql);
}
