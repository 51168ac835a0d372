package dev.tarn.engine.grants;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Securable;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Lake;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.compute.Computes;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.context.SchemaPath;
import dev.tarn.engine.ddl.SchemaCommands;
import dev.tarn.engine.history.HistoryCommands;
import dev.tarn.engine.history.RefCommands;
import dev.tarn.engine.locations.Locations;
import dev.tarn.engine.sources.RemoteNames;
import dev.tarn.engine.sources.Sources;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What follows ON in GRANT, REVOKE and SHOW GRANTS.
 *
 * @param kind a table stands for views too
 * @param wholeSchemas those of ALL TABLES IN SCHEMA
 */
record Targets(Securable.Kind kind, List<Finder> finders, List<String> wholeSchemas) {
  private static final List<String> FOREIGN =
      List.of(
          "sequence",
          "function",
          "procedure",
          "routine",
          "language",
          "type",
          "domain",
          "tablespace",
          "foreign",
          "parameter",
          "large",
          "all");

  /**
   * With {@code dropped}, a name may be that of a table or schema which only the past still holds,
   * and another catalog is not asked whether it still has one.
   */
  @FunctionalInterface
  interface Finder {
    List<Protected> find(Context context, boolean dropped);
  }

  static Targets parse(TokenCursor cursor) {
    if (cursor.accept("all", "tables", "in", "schema")) {
      List<SchemaPath> schemas = cursor.list(() -> SchemaPath.parse(cursor));
      return new Targets(
          Securable.Kind.TABLE,
          schemas.stream().map(Targets::tablesIn).toList(),
          schemas.stream().filter(path -> path.catalog().isEmpty()).map(SchemaPath::name).toList());
    }
    // Alone, such a word is the name of a table.
    Token next = cursor.peek(1);
    boolean worded =
        (next.isName() || next.kind() == Token.Kind.STRING) && !next.is("to") && !next.is("from");
    if (worded && FOREIGN.stream().anyMatch(cursor::sees)) {
      throw cursor.unsupported("a privilege on this kind of object");
    }
    Securable.Kind kind =
        Stream.of(Securable.Kind.values())
            .filter(known -> known != Securable.Kind.PIPELINE)
            .filter(known -> worded && cursor.sees(known.noun()))
            .findAny()
            .map(
                known -> {
                  cursor.next();
                  return known;
                })
            .orElse(Securable.Kind.TABLE);
    return new Targets(kind, cursor.list(() -> one(kind, cursor)), List.of());
  }

  /** Reads the name of one securable. */
  static Finder one(Securable.Kind kind, TokenCursor cursor) {
    if (kind == Securable.Kind.TABLE || kind == Securable.Kind.VIEW) {
      Name name = Name.parse(cursor);
      return (context, dropped) -> List.of(relation(context, kind, name, dropped));
    } else if (kind == Securable.Kind.SCHEMA && cursor.peek(1).is(".")) {
      SchemaPath path = SchemaPath.parse(cursor);
      return (context, dropped) ->
          List.of(
              Protected.of(
                  context.names(),
                  path.remote(context, !dropped)
                      .orElseGet(() -> schema(context, path.name(), dropped))));
    }
    String name = RefCommands.refName(cursor);
    return (context, dropped) ->
        List.of(
            switch (kind) {
              case DATABASE -> database(name);
              case LOCATION -> Protected.of(Locations.require(context.rules(), name));
              case COMPUTE -> Protected.of(Computes.require(context.rules(), name));
              case CATALOG -> Protected.of(Sources.require(context.rules(), name));
              case SCHEMA -> Protected.of(context.names(), schema(context, name, dropped));
              default -> Protected.of(RefCommands.require(context, kind.noun(), name));
            });
  }

  private static Protected relation(
      Context context, Securable.Kind kind, Name name, boolean dropped) {
    Names names = context.names();
    Entry entry =
        (dropped ? new RemoteNames(context).recall(name) : names.findAnywhere(name))
            .or(
                () ->
                    dropped && name.catalog().isEmpty()
                        ? HistoryCommands.lastDropped(context, name)
                        : Optional.empty())
            .orElseThrow(() -> Names.missing(name));
    return Protected.of(
        names, kind == Securable.Kind.VIEW ? Names.ofKind(entry, Entry.Kind.VIEW) : entry);
  }

  private static Entry schema(Context context, String name, boolean dropped) {
    return Optional.of(name)
        .filter(wanted -> dropped && context.names().findSchema(wanted).isEmpty())
        .flatMap(gone -> context.transaction().lastDropped(ObjectId.ROOT, gone))
        .orElseGet(() -> SchemaCommands.require(context, name));
  }

  private static Protected database(String name) {
    if (!name.equals(Lake.DATABASE)) {
      throw new TarnException(ErrorCode.UNDEFINED_DATABASE, "database \"%s\" does not exist", name);
    }
    return Protected.DATABASE;
  }

  private static Finder tablesIn(SchemaPath path) {
    String name = path.name();
    return (context, dropped) -> {
      if (path.remote(context, !dropped).isPresent()) {
        return new RemoteNames(context)
            .tablesIn(path.catalog().orElseThrow(), name, !dropped).stream()
                .map(table -> Protected.of(context.names(), table))
                .toList();
      }
      Entry schema = SchemaCommands.require(context, name);
      context.rights().require(Privilege.USAGE, schema);
      List<Entry> relations = context.transaction().namespace().children(schema.id());
      context.rules().fetch(relations.stream().map(Securable::of));
      if (!relations.stream().allMatch(context.rights()::mayKnow)) {
        throw Rights.denied("a table of schema", name);
      }
      Names names = context.names();
      return relations.stream().map(entry -> Protected.of(names, entry)).toList();
    };
  }

  /**
   * The user's dropped tables and views that had these names, whose past the roles could go on
   * reading.
   */
  Stream<Protected> droppedWithGrantsTo(Context context, Set<RoleId> roles, List<Protected> found) {
    if (kind != Securable.Kind.TABLE && kind != Securable.Kind.VIEW) {
      return Stream.empty();
    }
    Names names = context.names();
    Namespace namespace = context.transaction().namespace();
    Set<List<Object>> named =
        found.stream().map(live -> List.<Object>of(live.schema(), live.name())).collect(toSet());
    return roles.stream()
        .flatMap(
            role ->
                context.rules().involving(role).stream()
                    .filter(acl -> acl.schema().isPresent() && !acl.owner().equals(role)))
        .flatMap(acl -> acl.on().object().flatMap(namespace::entry).filter(Entry::dropped).stream())
        .map(tombstone -> Protected.of(names, tombstone))
        .filter(gone -> context.rights().owns(gone.on()))
        .filter(
            gone ->
                wholeSchemas.contains(gone.schema().orElseThrow())
                    || named.contains(List.<Object>of(gone.schema(), gone.name())));
  }

  List<Protected> find(Context context, boolean dropped) {
    return finders.stream()
        .flatMap(finder -> finder.find(context, dropped).stream())
        .distinct()
        .toList();
  }
}
