package dev.tarn.engine.query;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.Cancellation;
import dev.tarn.duck.plan.Demand;
import dev.tarn.duck.plan.Filter;
import dev.tarn.table.Table;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One mention of a table in a pipeline, and once it is pruned, its scan. */
public final class TableRead {
  /** How much of the table the user may know. */
  public enum Exposure {
    OPEN,
    /** A policy or a mask hides some of it. */
    RESTRICTED,
    /** A policy or a mask reads it. */
    WITHIN_RULE
  }

  private final Exposure exposure;
  private final Relations.Relation relation;
  private final Table table;
  private final List<TableColumn> columns;
  private final boolean withIdentity;
  private @Nullable Scan scan;
  private @Nullable Filter filter;
  private Demand demand = Demand.NONE;
  private final List<Supplier<Demand>> asked = new ArrayList<>();

  TableRead(
      Relations.Relation relation,
      Table table,
      List<TableColumn> columns,
      boolean withIdentity,
      Exposure exposure) {
    this.exposure = exposure;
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

  public Exposure exposure() {
    return exposure;
  }

  /** Its scan, once a query that reads it has been prepared. */
  public Scan scan() {
    return requireNonNull(scan);
  }

  Relations.Relation relation() {
    return relation;
  }

  public boolean isOpen() {
    return scan != null;
  }

  boolean serves(Demand wanted) {
    return isOpen()
        && demand.rows() >= wanted.rows()
        && (demand.runs() || !wanted.runs())
        && columns.stream()
            .allMatch(column -> demand.includes(column.name()) || !wanted.includes(column.name()));
  }

  /**
   * Makes its scan anew, over the files that the first filter left, so rows keep their identity.
   */
  Scan open(Supplier<Filter> pruning, Demand given, Cancellation cancellation) {
    close();
    if (filter == null) {
      filter = pruning.get();
    }
    scan =
        table.scan(
            columns,
            filter,
            given,
            withIdentity,
            exposure == Exposure.OPEN ? Scan.Statistics.SHOWN : Scan.Statistics.HIDDEN,
            cancellation);
    demand = given;
    return scan;
  }

  /** The answer is worked out only if the scan may fall short of it. */
  void ask(Supplier<Demand> more) {
    asked.add(more);
  }

  /** What the queries prepared so far need of it, between them. */
  Demand asked() {
    return asked.stream().map(Supplier::get).reduce(Demand.NONE, Demand::plus);
  }

  /** Whether it keeps more in the cache than its queries need. */
  boolean holdsSurplus() {
    return scan != null && table.isRemote() && (scan.holdsSurplus() || !demand.equals(asked()));
  }

  void evict() {
    if (scan != null) {
      scan.evict();
    }
    close();
  }

  void close() {
    if (scan != null) {
      scan.close();
      scan = null;
    }
  }
}
