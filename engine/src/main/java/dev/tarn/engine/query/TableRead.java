package dev.tarn.engine.query;

import static java.util.Objects.requireNonNull;

import dev.tarn.duck.plan.Filter;
import dev.tarn.table.Table;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.TableColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One mention of a table in a pipeline, and once it is pruned, its scan. */
public final class TableRead {
  private final Relations.Relation relation;
  private final Table table;
  private final List<TableColumn> columns;
  private final boolean withIdentity;
  private @Nullable Scan scan;

  TableRead(
      Relations.Relation relation, Table table, List<TableColumn> columns, boolean withIdentity) {
    this.relation = relation;
    this.table = table;
    this.columns = columns;
    this.withIdentity = withIdentity;
  }

  /** The name by which a command's own SQL reads it. */
  public String name() {
    return relation.name();
  }

  public Table table() {
    return table;
  }

  /** Its scan, once a query that reads it has been prepared. */
  public Scan scan() {
    return requireNonNull(scan);
  }

  Relations.Relation relation() {
    return relation;
  }

  boolean isOpen() {
    return scan != null;
  }

  Scan open(Filter filter) {
    scan = table.scan(columns, filter, withIdentity);
    return scan;
  }
}
