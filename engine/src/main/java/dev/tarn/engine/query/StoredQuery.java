package dev.tarn.engine.query;

import static java.util.Objects.requireNonNull;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.Column;
import dev.tarn.dialect.algebra.Algebra;
import dev.tarn.dialect.algebra.Obstacle;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.duck.tree.QueryTree;
import dev.tarn.duck.tree.TableReference;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.table.Table;
import dev.tarn.table.View;
import dev.tarn.table.changes.ChangeColumns;
import dev.tarn.table.changes.ChangeFeed;
import dev.tarn.table.changes.Changes;
import dev.tarn.table.schema.TableColumn;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/**
 * A stored query that has passed the gate, for whoever keeps its result up to date. Its parts read
 * their tables, and the changes of those, under the same rules as the whole.
 */
public final class StoredQuery {

  /** The columns that a table's changes have besides its own. */
  public static final ChangeColumns CHANGE =
      new ChangeColumns(TableReference.CHANGES, Optional.empty(), "__tarn_change");

  private final Pipeline pipeline;
  private final Context context;
  private final Relations relations;
  private final QueryTree tree;
  private final Query query;
  private final Optional<String> unsteadiness;
  private final Map<TableReference, Mention> mentions = new HashMap<>();
  private final Map<ObjectId, QueryTree> views = new HashMap<>();
  private final Set<ObjectId> readByRules = new HashSet<>();

  /** What a name stands for, within a query that has the scope {@code outer}. */
  private record Mention(View.Binding binding, Scope outer) {}

  StoredQuery(Pipeline pipeline, Relations relations, View view, Scope scope) {
    this.pipeline = pipeline;
    this.context = pipeline.context();
    this.relations = relations;
    Gate gate = pipeline.gate();
    this.tree = gate.parse(Fragment.of(view.sql()).tokens());
    this.query = gate.govern(tree, scope);
    this.unsteadiness = gate.values().influences().unsteadiness();
    gate.values().influences().queries().forEach(this::note);
  }

  private void note(Influences.Bound bound) {
    Scope scope = bound.scope();
    Map<List<String>, View.Binding> bindings = scope.bindings().orElseThrow();
    if (scope.isInRule()) {
      bindings.values().forEach(binding -> readByRules.add(binding.object()));
      return;
    } else if (!scope.views().isEmpty()) {
      views.put(scope.views().get(scope.views().size() - 1), bound.tree());
    }
    for (TableReference reference : bound.tree().tableReferences()) {
      Optional.ofNullable(bindings.get(reference.name()))
          .ifPresent(binding -> mentions.put(reference, new Mention(binding, scope)));
    }
  }

  public Query query() {
    return query;
  }

  /**
   * Why the same user may get other rows although no table, view or rule has changed. It completes
   * "the query".
   */
  public Optional<String> unsteadiness() {
    return unsteadiness;
  }

  /** The tables and views that the policies and masks of its tables read. */
  public Set<ObjectId> readByRules() {
    return Set.copyOf(readByRules);
  }

  /** Takes a steady query apart, through its views, or throws an {@link Obstacle}. */
  public Algebra algebra() {
    return context
        .lake()
        .dialect()
        .decompose(tree, this::viewBehind, pipeline.gate().values(), pipeline.session());
  }

  private Optional<Algebra.ViewBody> viewBehind(TableReference reference) {
    return Optional.ofNullable(views.get(mention(reference).binding().object()))
        .map(
            body ->
                new Algebra.ViewBody(
                    body,
                    scopeOf(reference).view(context, entry(reference)).columns().stream()
                        .map(Column::name)
                        .toList()));
  }

  /** The version of a table that one of its operators reads. */
  public Table table(TableReference reference) {
    return scopeOf(reference).table(context, entry(reference));
  }

  /** Names that table's rows for one further query, since the first to read them prunes them. */
  public String rows(TableReference reference) {
    pipeline.gate().resolver().bind(reference, mention(reference).outer());
    return reference.binding().view();
  }

  /**
   * Names what that table has gained and lost since a commit at which it had the same columns and
   * rules. Equal rows may be among both. The caller keeps the commits between from expiring.
   */
  public String changes(TableReference reference, CatalogSnapshot after) {
    Scope scope = scopeOf(reference);
    Table table = table(reference);
    Changes feed =
        new ChangeFeed(context.lake().warehouse(), table, after, scope.past().orElseThrow())
            .gross(CHANGE);
    Map<Integer, String> known = mention(reference).binding().columns();
    List<TableColumn> seen =
        feed.columns().stream()
            .flatMap(column -> Stream.ofNullable(known.get(column.id())).map(column::named))
            .toList();
    Restriction restriction = Restriction.of(context, table);
    Optional<IntPredicate> only = scope.reader().onlyColumns(context, table.entry());
    return (restriction.isNone() && only.isEmpty()
            ? relations.changes(feed, seen, table)
            : new Guarding(pipeline, relations)
                .changes(restriction, feed, seen, only.orElse(any -> true), scope))
        .name();
  }

  private Mention mention(TableReference reference) {
    return requireNonNull(mentions.get(reference));
  }

  private Scope scopeOf(TableReference reference) {
    Mention mention = mention(reference);
    return mention.outer().forObject(context, mention.binding().object());
  }

  private Entry entry(TableReference reference) {
    return scopeOf(reference)
        .namespace(context)
        .live(mention(reference).binding().object())
        .orElseThrow();
  }
}
