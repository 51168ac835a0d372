package dev.tarn.engine.query;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.guard.Policy;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.Translation;
import dev.tarn.duck.DuckTypes;
import dev.tarn.duck.tree.QueryTree;
import dev.tarn.duck.tree.TableReference;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.govern.RowCondition;
import dev.tarn.table.Table;
import dev.tarn.table.changes.Changes;
import dev.tarn.table.schema.TableColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives the rows of a table or view as their reader's grants, policies and masks leave them. */
final class ReadableRows {
  private final Context context;
  private final Relations relations;
  private final Guarding guarding;
  private final Views views;
  private final Ingredients ingredients;
  private final Map<List<Object>, Relations.Relation> shared = new HashMap<>();
  private final Map<String, ClosedColumns> closed = new HashMap<>();
  private Optional<ChangedSide> instead = Optional.empty();

  ReadableRows(Context context, Relations relations, Gate gate, Guarding guarding) {
    this.context = context;
    this.relations = relations;
    this.guarding = guarding;
    this.views = new Views(context, relations, gate);
    this.ingredients = gate.ingredients();
  }

  void beginQuery() {
    shared.clear();
    views.forget();
  }

  /** The rows that a table has gained, or those that it has lost. They have all its columns. */
  record ChangedSide(ObjectId table, Relations.Relation rows) {}

  /** Lets those rows stand for the table's own, beneath its rules. */
  void substitute(Optional<ChangedSide> side) {
    beginQuery();
    instead = side;
  }

  /** Throws if the query uses a column on which its reader has no grant. */
  void requireColumns(QueryTree tree, Translation translation) {
    for (TableReference reference :
        closed.isEmpty() ? List.<TableReference>of() : tree.tableReferences()) {
      Optional.ofNullable(closed.get(reference.binding().view()))
          .ifPresent(columns -> columns.check(context, translation.exposedColumns(reference)));
    }
  }

  /** The reader has been admitted to the table. */
  Relations.Relation ofChanges(
      Changes changes, Table table, Scope scope, Optional<Map<Integer, String>> visible) {
    List<TableColumn> read = seen(changes.columns(), visible);
    Restriction restriction = restriction(table, scope);
    Optional<IntPredicate> only = scope.reader().onlyColumns(context, table.entry());
    return limited(
        restriction.isNone() && only.isEmpty()
            ? relations.changes(changes, read, table)
            : guarding.changes(restriction, changes, read, only.orElse(any -> true), scope),
        table.entry(),
        scope,
        names(read));
  }

  /** {@code visible} limits the columns to those that a view saw, under the names that it knew. */
  Relations.Relation of(Entry entry, Scope scope, Optional<Map<Integer, String>> visible) {
    return of(entry, scope, visible, RowCondition.always());
  }

  /** A table's rows must also meet {@code predicate}. */
  Relations.Relation of(
      Entry entry, Scope scope, Optional<Map<Integer, String>> visible, RowCondition predicate) {
    context.noteRead(entry);
    scope.reader().admit(context, entry);
    ingredients.read(context, entry, scope);
    if (entry.kind() == Entry.Kind.VIEW) {
      Relations.Relation view = views.expand(entry, scope);
      Map<Integer, String> places = new HashMap<>();
      view.columns().forEach(column -> places.put(places.size() + 1, column.name()));
      return limited(
          visible.map(names -> narrowed(view, List.copyOf(names.values()))).orElse(view),
          entry,
          scope,
          places);
    }
    Table table = scope.table(context, entry);
    List<TableColumn> read = seen(table.definition().columns(), visible);
    Restriction restriction = restriction(table, scope).narrowedBy(predicate);
    ingredients.under(restriction, read);
    Optional<ChangedSide> side =
        instead.filter(changed -> changed.table().equals(entry.id()) && !scope.isInRule());
    if (side.isPresent()) {
      return limited(
          guarding.over(
              side.get().rows(),
              table.definition().columns(),
              restriction,
              restriction.rows().using(Policy.Action.SELECT),
              read,
              scope),
          entry,
          scope,
          names(read));
    }
    Supplier<Relations.Relation> fresh =
        () ->
            restriction.isNone()
                ? relations.rows(table, read, exposure(scope))
                : guarding.table(restriction, read, scope);
    // Each mention prunes for itself, unless there is nothing to prune.
    List<Object> key =
        List.of(
            entry.id(),
            scope.past().map(CatalogSnapshot::commit),
            read,
            predicate,
            scope.rules(),
            scope.reader());
    Relations.Relation relation =
        entry.isRemote() || table.dataFileCount() > 1 || !shared.containsKey(key)
            ? fresh.get()
            : requireNonNull(shared.get(key));
    shared.put(key, relation);
    return limited(relation, entry, scope, names(read));
  }

  private TableRead.Exposure exposure(Scope scope) {
    if (scope.isInRule()) {
      return TableRead.Exposure.WITHIN_RULE;
    }
    return context.rights().isRecipient() ? TableRead.Exposure.RESTRICTED : TableRead.Exposure.OPEN;
  }

  /** A query that never runs need not be kept from anything. */
  private Restriction restriction(Table table, Scope scope) {
    return scope.reader() instanceof Reader.Nobody
        ? Restriction.none(table)
        : Restriction.of(context, table);
  }

  /** The relation without the values of the columns that its reader has no grant on. */
  private Relations.Relation limited(
      Relations.Relation relation, Entry entry, Scope scope, Map<Integer, String> columns) {
    Optional<IntPredicate> only = scope.reader().onlyColumns(context, entry);
    if (only.isEmpty()) {
      return relation;
    }
    Set<String> names =
        columns.entrySet().stream()
            .filter(column -> !only.get().test(column.getKey()))
            .map(Map.Entry::getValue)
            .collect(toSet());
    Relations.Relation blanked = blanked(relation, names);
    closed.put(blanked.name(), new ClosedColumns(scope.reader(), entry, names));
    return blanked;
  }

  private static Map<Integer, String> names(List<TableColumn> columns) {
    return columns.stream().collect(toMap(TableColumn::id, TableColumn::name));
  }

  private static List<TableColumn> seen(
      List<TableColumn> columns, Optional<Map<Integer, String>> visible) {
    if (visible.isEmpty()) {
      return columns;
    }
    Map<Integer, TableColumn> byId =
        columns.stream().collect(Collectors.toMap(TableColumn::id, column -> column));
    return visible.get().entrySet().stream()
        .flatMap(
            seen ->
                Stream.ofNullable(byId.get(seen.getKey()))
                    .map(column -> column.named(seen.getValue())))
        .toList();
  }

  /** Those of a relation's columns that have these names, in this order. */
  private Relations.Relation narrowed(Relations.Relation relation, List<String> names) {
    List<Column> kept =
        names.stream()
            .flatMap(
                name -> relation.columns().stream().filter(column -> column.name().equals(name)))
            .toList();
    if (kept.isEmpty()) {
      throw new TarnException(
          ErrorCode.UNDEFINED_COLUMN, "a view has none of the columns that another reads of it");
    }
    return kept.equals(relation.columns())
        ? relation
        : relations.view(
            kept.stream()
                .map(column -> Quoting.identifier(column.name()))
                .collect(joining(", ", "SELECT ", " FROM " + relation.name())),
            kept);
  }

  /** The relation with NULL in these columns. */
  private Relations.Relation blanked(Relations.Relation relation, Set<String> names) {
    return relations.view(
        relation.columns().stream()
            .map(
                column ->
                    (names.contains(column.name())
                            ? "CAST(NULL AS " + DuckTypes.sql(column.type()) + ") AS "
                            : "")
                        + Quoting.identifier(column.name()))
            .collect(joining(", ", "SELECT ", " FROM " + relation.name())),
        relation.columns());
  }
}
