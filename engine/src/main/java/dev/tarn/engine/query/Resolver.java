package dev.tarn.engine.query;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.Translation;
import dev.tarn.duck.tree.BranchCall;
import dev.tarn.duck.tree.QueryTree;
import dev.tarn.duck.tree.TableReference;
import dev.tarn.duck.tree.TimeTravel;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Feed;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.sharing.RecipientStatements;
import dev.tarn.engine.sources.RemoteNames;
import dev.tarn.table.View;
import dev.tarn.table.changes.ChangeFeed;
import dev.tarn.table.merge.RowDifference;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;

/** Turns each table name of a query into a relation of the pipeline. */
final class Resolver {
  private static final List<String> SYSTEM_SCHEMAS =
      List.of("pg_catalog", "sys", "information_schema");

  private final Context context;
  private final Relations relations;
  private final Gate gate;
  private final Map<List<String>, View.Binding> resolved = new LinkedHashMap<>();
  private final List<Translated> translated = new ArrayList<>();
  private final ReadableRows readable;
  private final SharedRows shared;
  private boolean boundARelation;
  private boolean versionFromRows;
  private Optional<Feed> fedBy = Optional.empty();
  private Optional<BranchCall.Kind> calledOnBranches = Optional.empty();

  private record Translated(QueryTree tree, Translation translation) {}

  /** Gives the rows that a mention of an object stands for. */
  private interface Opener {
    /**
     * {@code visible} limits the columns to those that a view saw, under the names that it knew.
     */
    Relations.Relation open(Entry entry, Scope scope, Optional<Map<Integer, String>> visible);
  }

  Resolver(Context context, Relations relations, Gate gate, Guarding guarding) {
    this.context = context;
    this.readable = new ReadableRows(context, relations, gate, guarding);
    this.shared = new SharedRows(context, relations, gate, readable);
    this.relations = relations;
    this.gate = gate;
  }

  /** What the statement's own names have stood for so far, with the columns that it uses. */
  Map<List<String>, View.Binding> resolved() {
    Map<List<String>, View.Binding> bindings = new LinkedHashMap<>();
    resolved.forEach(
        (name, binding) ->
            bindings.put(
                name,
                new View.Binding(
                    binding.object(),
                    binding.schema(),
                    binding.columns(),
                    columnsOf(name, Translation::usedColumns))));
    return bindings;
  }

  /**
   * The columns that {@code chosen} gives for any mention of a name in the statement's own queries.
   */
  Set<String> columnsOf(
      List<String> name, BiFunction<Translation, TableReference, Set<String>> chosen) {
    return translated.stream()
        .flatMap(
            query ->
                query.tree().tableReferences().stream()
                    .filter(reference -> reference.name().equals(name) && reference.at().isEmpty())
                    .flatMap(reference -> chosen.apply(query.translation(), reference).stream()))
        .collect(toSet());
  }

  /** The oid of the lake's table or view that a name in the statement reads as it is now. */
  Optional<Long> oidOf(TableReference reference) {
    return Optional.ofNullable(resolved.get(reference.name()))
        .filter(binding -> isOfThePresent(reference) && !binding.object().isRemote())
        .map(binding -> binding.object().value());
  }

  private static boolean isOfThePresent(TableReference reference) {
    return reference.at().isEmpty()
        && reference.changesAfter().isEmpty()
        && reference.branchCall().isEmpty();
  }

  /** Notes which columns a query of the statement itself uses, in case that it becomes a view. */
  void translated(QueryTree tree, Translation translation) {
    translated.add(new Translated(tree, translation));
  }

  /**
   * The names in an AT clause are not bound with a view, so its reader could give them a meaning.
   */
  void requireNoVersionFromRows() {
    if (versionFromRows) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED, "a version in a view cannot be read from a table")
          .withHint("Name a branch or a tag there.");
    }
  }

  /**
   * A stored query is bound to tables of its own branch, and a comparison reads those of others.
   */
  void requireNoBranchCall() {
    if (calledOnBranches.isPresent()) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED,
              "%s cannot be used in a view, a policy or a mask",
              calledOnBranches.get().function())
          .withHint("Call it in the query itself, or keep its rows with CREATE TABLE AS.");
    }
  }

  /** Whoever wrote from a stored query would consume a feed without having named it. */
  void requireNoFeed() {
    if (fedBy.isPresent()) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED, "a %s cannot be used in a stored query", fedBy.get().noun())
          .withHint("Name it in the statement that writes its rows.");
    }
  }

  /** Each query has relations of its own, since each prunes them for itself. */
  void beginQuery() {
    readable.beginQuery();
    boundARelation = false;
  }

  ReadableRows readable() {
    return readable;
  }

  SharedRows shared() {
    return shared;
  }

  boolean hasBoundARelation() {
    return boundARelation;
  }

  void requireColumns(QueryTree tree, Translation translation) {
    readable.requireColumns(tree, translation);
  }

  void bind(TableReference reference, Scope scope) {
    Relations.Relation relation = find(reference, scope);
    boundARelation = true;
    reference.bind(relation.name(), relation.columns(), relation.fullName());
  }

  private Relations.Relation find(TableReference reference, Scope scope) {
    Name name = new Name(reference.name(), reference.position());
    if (!isOfThePresent(reference) && context.rights().isRecipient()) {
      throw RecipientStatements.refusal();
    } else if (reference.changesAfter().isPresent()) {
      return changes(reference, name, scope).knownAs(TableReference.CHANGES);
    } else if (reference.branchCall().isPresent()) {
      BranchCall call = reference.branchCall().get();
      return onBranches(call, name, scope).knownAs(call.kind().function());
    }
    Optional<Relations.Relation> own =
        name.parts().size() == 1 ? relations.named(name.last()) : Optional.empty();
    if (own.isPresent()) {
      return own.get();
    }
    Optional<View.Binding> binding = scope.bindings().map(bindings -> bindings.get(name.parts()));
    if (name.catalog().isPresent()) {
      return new RemoteNames(context)
          .listing(name)
          .filter(unused -> reference.at().isEmpty())
          .map(relations::system)
          .orElseGet(() -> remote(reference, name, binding, scope))
          .knownAs(name.parts());
    }
    Optional<Entry> imported =
        reference
            .at()
            .filter(unused -> scope.bindings().isEmpty())
            .flatMap(
                clause ->
                    Versions.beforeImport(
                        context, name, clause.unit(), () -> valueOf(clause, scope)));
    if (imported.isPresent()) {
      return remembered(
          name, imported.get(), scope.travellingTo(context.transaction().snapshot()), readable::of);
    }
    Optional<CatalogSnapshot> past = reference.at().flatMap(clause -> snapshot(clause, scope));
    if (binding.isPresent()) {
      return bound(
              name,
              binding.get(),
              past.map(scope::travellingTo)
                  .orElseGet(() -> scope.forObject(context, binding.get().object())),
              past.isPresent(),
              readable::of)
          .knownAs(binding.get().schema(), name.last());
    } else if (scope.bindings().isPresent()) {
      return systemRelationOfView(name);
    } else if (past.isPresent()) {
      return remembered(
          name,
          Versions.find(context, name, past.get()),
          scope.travellingTo(past.get()),
          readable::of);
    }
    Names.Found found = context.names().lookUp(name).orElseThrow(() -> Names.missing(name));
    if (found instanceof Names.Found.Fed fed) {
      return unread(fed.feed(), name, scope).knownAs(fed.schema(), name.last());
    } else if (found instanceof Names.Found.Shared item) {
      return shared.of(item.relation()).knownAs(item.relation().share().name(), name.last());
    }
    return found instanceof Names.Found.Computed computed
        ? relations.system(computed.relation()).knownAs(computed.schema(), name.last())
        : remembered(name, ((Names.Found.Stored) found).entry(), scope, readable::of);
  }

  private Relations.Relation remote(
      TableReference reference, Name name, Optional<View.Binding> binding, Scope scope) {
    // Another engine's view may have bound such a name to a nested namespace of the lake.
    if (binding.filter(bound -> !bound.object().isRemote()).isPresent()) {
      throw name.elsewhere();
    }
    Opener opener =
        (entry, unused, visible) -> {
          Entry version =
              RemoteVersions.of(
                  context, entry, scope, reference.at(), clause -> valueOf(clause, scope));
          return readable.of(version, scope, visible);
        };
    if (scope.bindings().isPresent()) {
      return bound(
          name,
          binding.orElseThrow(() -> Names.missing(name)),
          scope,
          reference.at().isPresent(),
          opener);
    }
    return remembered(
        name,
        new RemoteNames(context).find(name).orElseThrow(() -> Names.missing(name)),
        scope,
        opener);
  }

  private Relations.Relation unread(Feed feed, Name name, Scope scope) {
    fedBy = Optional.of(feed);
    context.noteRead(feed);
    Feed.Unread unread = feed.open(context);
    ChangeFeed changes =
        new ChangeRange(context, name, unread.after(), scope).feedOf(unread.table());
    return readable.ofChanges(
        changes, scope.table(context, unread.table()), scope, Optional.empty());
  }

  private Relations.Relation changes(TableReference reference, Name name, Scope outer) {
    Optional<CatalogSnapshot> upTo = reference.at().flatMap(clause -> snapshot(clause, outer));
    Scope scope = upTo.map(outer::at).orElse(outer);
    // A view's start may expire, and its table must still be open to ALTER TABLE.
    Optional<CatalogSnapshot> after =
        outer.reader() instanceof Reader.Nobody
            ? Optional.empty()
            : reference.changesAfter().flatMap(clause -> snapshot(clause, outer));
    ChangeRange range = new ChangeRange(context, name, after, scope);
    Opener feed =
        (entry, unused, visible) ->
            readable.ofChanges(range.feedOf(entry), scope.table(context, entry), scope, visible);
    if (scope.bindings().isEmpty()) {
      return remembered(name, range.find(), scope, feed);
    }
    View.Binding binding =
        Optional.ofNullable(scope.bindings().get().get(name.parts()))
            .orElseThrow(() -> Names.missing(name));
    return bound(name, binding, scope, upTo.isPresent(), feed);
  }

  private Relations.Relation onBranches(BranchCall call, Name name, Scope scope) {
    calledOnBranches = Optional.of(call.kind());
    if (scope.bindings().isPresent()) {
      requireNoBranchCall();
    }
    BranchScan scan =
        new BranchScan(
            context,
            relations,
            call.versions().stream()
                .map(
                    version ->
                        snapshot(version, scope).orElseGet(() -> context.transaction().snapshot()))
                .toList());
    return switch (call.kind()) {
      case BRANCH_DIFF -> scan.objects();
      case BRANCH_LOG -> scan.commits();
      case TABLE_DIFF -> {
        RowDifference rows = scan.rowsOf(name, scope.reader());
        yield readable.ofChanges(
            rows.changes(BranchScan.OWN), rows.table(), scope, Optional.empty());
      }
    };
  }

  private Optional<CatalogSnapshot> snapshot(TimeTravel clause, Scope scope) {
    return valueOf(clause, scope)
        .map(
            value ->
                scope.reader() instanceof Reader.Nobody
                    ? Versions.unchecked(context, clause.unit(), value)
                    : Versions.of(context, clause.unit(), value));
  }

  /** While a statement is only described, its parameters are NULL, and the present has to do. */
  private Optional<Constant> valueOf(TimeTravel clause, Scope scope) {
    if (!clause.value().tableReferences().isEmpty()) {
      versionFromRows = true;
      if (scope.bindings().isPresent()) {
        requireNoVersionFromRows();
      }
    }
    return Optional.of(gate.evaluate(clause.value()))
        .filter(value -> value.text().isPresent() || !context.isDescribing());
  }

  private Relations.Relation remembered(Name name, Entry entry, Scope scope, Opener opener) {
    Relations.Relation relation = opener.open(entry, scope, Optional.empty());
    Map<Integer, String> columns = new LinkedHashMap<>();
    if (entry.kind() == Entry.Kind.TABLE) {
      scope
          .table(context, entry)
          .definition()
          .columns()
          .forEach(column -> columns.put(column.id(), column.name()));
    } else {
      relation.columns().forEach(column -> columns.put(columns.size() + 1, column.name()));
    }
    String schema =
        entry.isRemote()
            ? name.parts().get(1)
            : name.schema()
                .orElseGet(() -> new Names(context, scope.namespace(context)).schemaOf(entry));
    resolved.merge(
        name.parts(),
        new View.Binding(entry.id(), schema, columns, Set.of()),
        (earlier, later) -> scope.past().isPresent() ? earlier : later);
    return relation.knownAs(schema, name.last());
  }

  private Relations.Relation bound(
      Name name, View.Binding binding, Scope scope, boolean travels, Opener opener) {
    Entry entry =
        scope
            .namespace(context)
            .live(binding.object())
            .orElseThrow(
                () ->
                    scope
                        .past()
                        .map(past -> Versions.missingAt(name, past))
                        .orElseGet(() -> Names.missing(name)));
    Relations.Relation relation =
        opener.open(entry, scope, travels ? Optional.empty() : Optional.of(binding.columns()));
    // Without this, the column's name could come to mean one of another table.
    Optional<String> missing =
        binding.missing(
            (id, column) ->
                travels
                    || relation.columns().stream()
                        .anyMatch(present -> present.name().equals(column)));
    if (missing.isPresent()) {
      TarnException failure =
          new TarnException(
              ErrorCode.UNDEFINED_COLUMN,
              "column \"%s\" of \"%s\" does not exist",
              missing.get(),
              entry.name());
      throw entry.isRemote()
          ? failure.withHint(
              "It was dropped, renamed or retyped at the source. CREATE OR REPLACE binds to the columns that are there now.")
          : failure;
    }
    return relation;
  }

  private Relations.Relation systemRelationOfView(Name name) {
    return name.schema().map(List::of).orElse(SYSTEM_SCHEMAS).stream()
        .flatMap(
            schema ->
                context
                    .system()
                    .relation(schema, name.last())
                    .map(system -> relations.system(system).knownAs(schema, name.last()))
                    .stream())
        .findFirst()
        .orElseThrow(() -> Names.missing(name));
  }
}
