package dev.tarn.engine.query;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.Column;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.algebra.Obstacle;
import dev.tarn.dialect.algebra.Operator;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.sharing.SharedRelation;
import dev.tarn.table.Table;
import dev.tarn.table.View;
import dev.tarn.table.changes.ChangeFeed;
import dev.tarn.table.changes.Changes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * All that the user may see of one table, or of a share's table or view, for whoever keeps a copy
 * of it.
 */
public final class WholeRead {
  private final Pipeline pipeline;
  private final Context context;
  private final Relations relations;
  private final Resolver resolver;
  private final Entry entry;
  private final Optional<SharedRelation> shared;
  private final Query query;

  /** The rows that have come into view, and those that have left it. A row may be in both. */
  public record Difference(Query gained, Query lost) {}

  WholeRead(Pipeline pipeline, Relations relations, Entry entry, Optional<SharedRelation> shared) {
    this.pipeline = pipeline;
    this.context = pipeline.context();
    this.relations = relations;
    this.resolver = pipeline.gate().resolver();
    this.entry = entry;
    this.shared = shared;
    this.query = bind();
  }

  private Query bind() {
    Relations.Relation relation = shared.map(resolver.shared()::of).orElseGet(this::granted);
    String sql = "SELECT * FROM temp.main." + relation.name();
    return new Query(sql, pipeline.session().describe(sql), relation.columns(), Map.of());
  }

  private Relations.Relation granted() {
    Scope.TOP.reader().admit(context, entry);
    IntPredicate readable = Scope.TOP.reader().onlyColumns(context, entry).orElse(any -> true);
    Map<Integer, String> visible = new LinkedHashMap<>();
    context.transaction().table(entry).definition().columns().stream()
        .filter(column -> readable.test(column.id()))
        .forEach(column -> visible.put(column.id(), column.name()));
    return resolver.readable().of(entry, Scope.TOP, Optional.of(visible));
  }

  public Query query() {
    return query;
  }

  public Ingredients ingredients() {
    return pipeline.gate().ingredients();
  }

  /**
   * Why it may give other rows although its ingredients are the same. It completes "a rule or a
   * view".
   */
  public Optional<String> unsteadiness() {
    return pipeline.gate().values().influences().unsteadinessUnderOneVersionOfRules();
  }

  /**
   * What it has gained and lost since a commit, from that table's changes alone. It is absent if
   * the rows of a view do not each stem from one row of that table. The caller keeps the commits
   * between from expiring.
   *
   * @param changed the only input that has changed since, and only in its rows
   */
  public Optional<Difference> since(CatalogSnapshot after, Ingredients.Input changed) {
    if (entry.kind() == Entry.Kind.VIEW && !isLinearIn(changed.entry().id())) {
      return Optional.empty();
    }
    Table table = context.lake().warehouse().table(changed.entry());
    Changes feed =
        new ChangeFeed(context.lake().warehouse(), table, after, changed.snapshot())
            .gross(StoredQuery.CHANGE);
    Relations.Relation all = relations.changes(feed, feed.columns(), table);
    return Optional.of(new Difference(side(table, all, 1), side(table, all, -1)));
  }

  private Query side(Table table, Relations.Relation changes, int sign) {
    List<Column> columns = changes.columns().subList(0, changes.columns().size() - 1);
    String sql =
        columns.stream()
            .map(column -> Quoting.identifier(column.name()))
            .collect(
                joining(
                    ", ",
                    "SELECT ",
                    " FROM temp.main."
                        + changes.name()
                        + " WHERE "
                        + StoredQuery.CHANGE.sign()
                        + " = "
                        + sign));
    resolver
        .readable()
        .substitute(
            Optional.of(
                new ReadableRows.ChangedSide(table.entry().id(), relations.view(sql, columns))));
    try {
      return bind();
    } finally {
      resolver.readable().substitute(Optional.empty());
    }
  }

  private boolean isLinearIn(ObjectId table) {
    View view = context.lake().warehouse().view(entry);
    try (Pipeline apart = new Pipeline(context)) {
      StoredQuery parts =
          apart.bindStored(
              view, Scope.ofShare(context.transaction().snapshot()).within(entry, view));
      return view.foreign().isEmpty()
          && paths(
                  parts.algebra().root(),
                  scan -> parts.table(scan.table()).entry().id().equals(table))
              .toList()
              .equals(List.of(true));
    } catch (Obstacle | TarnException unfit) {
      context.cancellation().check();
      return false;
    }
  }

  /**
   * For each scan of the table, whether every step above it takes its rows one by one, and gives
   * none without.
   */
  private static Stream<Boolean> paths(Operator step, Predicate<Operator.Scan> ofTable) {
    if (step instanceof Operator.Scan scan) {
      return Stream.of(true).filter(unused -> ofTable.test(scan));
    } else if (step instanceof Operator.Filter filter) {
      return paths(filter.input(), ofTable);
    } else if (step instanceof Operator.Compute compute) {
      return paths(compute.input(), ofTable);
    } else if (step instanceof Operator.Lateral lateral) {
      return paths(lateral.input(), ofTable);
    } else if (step instanceof Operator.Join join) {
      return Stream.concat(
          paths(join.left(), ofTable).map(linear -> linear && !join.keepsRight()),
          paths(join.right(), ofTable).map(linear -> linear && !join.keepsLeft()));
    }
    List<Operator> inputs =
        step instanceof Operator.Union union
            ? union.inputs()
            : step instanceof Operator.Aggregate aggregate
                ? List.of(aggregate.input())
                : step instanceof Operator.Window window ? List.of(window.input()) : List.of();
    return inputs.stream().flatMap(input -> paths(input, ofTable)).map(unused -> false);
  }
}
