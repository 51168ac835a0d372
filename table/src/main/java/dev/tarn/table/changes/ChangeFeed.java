package dev.tarn.table.changes;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.plan.Demand;
import dev.tarn.duck.tree.TableReference;
import dev.tarn.table.Table;
import dev.tarn.table.Warehouse;
import dev.tarn.table.schema.TableColumn;
import java.util.List;
import java.util.Optional;

/**
 * What some commits did to a table's rows. A commit's changes are the difference between the rows
 * before it and after it, as multisets and under one set of columns. So rows that were only moved
 * or written again cancel, and a table that does not exist has no rows.
 */
public final class ChangeFeed implements Changes {
  /** The column with the commit that made a change. */
  public static final String COMMIT = "_commit";

  /** The column that says insert, delete, update_before or update_after. */
  public static final String CHANGE = "_change";

  static final ChangeColumns OWN =
      new ChangeColumns(TableReference.CHANGES, Optional.of(COMMIT), CHANGE);

  private final Warehouse warehouse;
  private final ObjectId table;
  private final CatalogSnapshot after;
  private final CatalogSnapshot upTo;
  private final Shape shape;

  /**
   * The changes of the commits that lead from one snapshot to another. The caller keeps them from
   * expiring while it reads.
   *
   * @param shown the version whose columns and primary key the rows are read under
   * @param after an ancestor of {@code upTo}, or the same
   */
  public ChangeFeed(Warehouse warehouse, Table shown, CatalogSnapshot after, CatalogSnapshot upTo) {
    if (!upTo.reaches(after)) {
      throw new IllegalArgumentException(after.commit() + " does not lead to " + upTo.commit());
    }
    this.warehouse = warehouse;
    this.table = shown.entry().id();
    this.after = after;
    this.upTo = upTo;
    Shape widest = Shape.of(shown.metadata());
    for (Entry replaced : upTo.revisions(table).replacedAfter(after.commit())) {
      widest = widest.holding(warehouse.metadata(replaced.version()));
    }
    this.shape = widest;
  }

  @Override
  public ChangeColumns own() {
    return OWN;
  }

  @Override
  public List<TableColumn> columns() {
    return shape.columns();
  }

  /**
   * What grows with the number of commits goes into the session's temporary tables, which spill.
   */
  @Override
  public ChangedRows open(DuckSession session, List<TableColumn> shown, Demand demand) {
    return open(session, shown, demand, OWN, true);
  }

  /**
   * Every row that was written or removed, as an insert or a delete, with equal ones left to
   * cancel. So only the columns that a query uses are read.
   */
  public Changes gross(ChangeColumns own) {
    return new Changes() {
      @Override
      public List<TableColumn> columns() {
        return shape.columns();
      }

      @Override
      public ChangeColumns own() {
        return own;
      }

      @Override
      public Opened open(DuckSession session, List<TableColumn> shown, Demand demand) {
        return ChangeFeed.this.open(session, shown, demand, own, false);
      }
    };
  }

  private ChangedRows open(
      DuckSession session,
      List<TableColumn> shown,
      Demand demand,
      ChangeColumns own,
      boolean nets) {
    Stage stage = new Stage(session, shape, nets);
    CommitWalk walk =
        new CommitWalk(warehouse, session, table, shape, after.entry(table), stage::add);
    upTo.revisions(table).forEachAfter(after.commit(), walk::step);
    walk.finish();
    stage.finish();
    return new ChangedRows(
        warehouse,
        session,
        shape,
        stage,
        new Netting(shape.columns(), shape.key(), shown, own),
        demand);
  }
}
