package dev.tarn.pipeline.dynamic.delta;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.StateTables;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.StoredQuery;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One run of a plan, which changes a dynamic table and its state in the statement's transaction.
 */
public final class Evaluation {

  /** Variants and nanoseconds need it. */
  private static final Map<String, String> STATE_OPTIONS = Map.of("format_version", "3");

  private final Pipeline pipeline;
  private final Transaction transaction;
  private final StoredQuery query;
  private final Plan plan;
  private final Entry table;
  private final Shelf result;
  private final IdentityHashMap<Node, Shelf> shelves = new IdentityHashMap<>();

  public Evaluation(Pipeline pipeline, StoredQuery query, Plan plan, Entry table) {
    this.pipeline = pipeline;
    this.transaction = pipeline.context().transaction();
    this.query = query;
    this.plan = plan;
    this.table = table;
    this.result = Shelf.ofResult(pipeline, table, plan.outputs(), query.query());
  }

  /** Computes all rows, and all state. */
  public Tally rebuild() {
    for (Node.Stage stage : plan.hidden()) {
      String rows = stage.over(rows(stage.input()));
      Shelf shelf = Shelf.ofState(pipeline, stateFor(shelves.size() + 1, rows), stage.columns());
      shelf.overwrite(rows);
      shelves.put(stage, shelf);
    }
    StateTables.dropFrom(transaction, table.id(), shelves.size() + 1);
    result.become(
        plan.root() instanceof Node.Stage root && plan.storesItsRoot()
            ? root.over(rows(root.input()))
            : rows(plan.root()));
    return result.tally();
  }

  private Entry stateFor(int number, String rows) {
    List<Column> columns = new ArrayList<>();
    for (Column column : pipeline.session().describe(rows)) {
      columns.add(new Column("c" + (columns.size() + 1), column.type()));
    }
    Optional<Table> existing =
        StateTables.find(transaction, table.id(), number).map(transaction::table);
    if (existing.isPresent()) {
      if (existing.get().definition().columns().stream()
          .map(TableColumn::column)
          .toList()
          .equals(columns)) {
        return existing.get().entry();
      }
      transaction.update(existing.get().entry().withDropped(true));
    }
    return transaction
        .createTable(
            ObjectId.INTERNAL, StateTables.name(table.id(), number), columns, STATE_OPTIONS)
        .entry();
  }

  /** Applies the changes of the tables since the same plan last ran. */
  public Tally update(Map<ObjectId, Unread> unread) {
    for (Node.Stage stage : plan.hidden()) {
      Entry state =
          StateTables.find(transaction, table.id(), shelves.size() + 1)
              .orElseThrow(
                  () ->
                      new TarnException(ErrorCode.INTERNAL, "a dynamic table has lost its state"));
      shelves.put(stage, Shelf.ofState(pipeline, state, stage.columns()));
    }
    Deltas deltas = new Deltas(pipeline, query, this, unread);
    if (plan.storesItsRoot()) {
      shelves.put(plan.root(), result);
      deltas.of(plan.root());
    } else {
      deltas.of(plan.root()).ifPresent(result::apply);
    }
    return result.tally();
  }

  Shelf shelfOf(Node.Stage stage) {
    return requireNonNull(shelves.get(stage));
  }

  /**
   * SQL for a node's rows, once its stages are up to date. It serves one query, which prunes it.
   */
  String rows(Node node) {
    if (node instanceof Node.Scanned scanned) {
      return Weighted.select(scanned.items(), query.rows(scanned.table()));
    } else if (node instanceof Node.Fixed fixed) {
      return fixed.sql();
    } else if (node instanceof Node.Mapped mapped) {
      return mapped.step().over(rows(mapped.input()));
    } else if (node instanceof Node.Joined join) {
      return Weighted.select(
          join.columns(),
          "(%s) %s JOIN (%s) ON %s"
              .formatted(rows(join.left()), join.keyword(), rows(join.right()), join.condition()));
    } else if (node instanceof Node.United union) {
      return union.inputs().stream()
          .map(input -> Weighted.select(union.columns(), "(" + rows(input) + ")"))
          .collect(joining(" UNION ALL "));
    }
    return Weighted.select(node.columns(), "(" + shelfOf((Node.Stage) node).rows().sql() + ")");
  }
}
