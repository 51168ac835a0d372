package dev.tarn.engine.grants;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Securable;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Lake;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.ddl.SchemaCommands;
import dev.tarn.engine.history.HistoryCommands;
import dev.tarn.engine.history.RefCommands;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What follows ON in GRANT, REVOKE and SHOW GRANTS.
 *
 * @param kind a table stands for views too
 */
record Targets(Securable.Kind kind, List<Finder> finders) {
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
   * With {@code dropped}, a name may be that of a table or schema which only the past still holds.
   */
  @FunctionalInterface
  interface Finder {
    List<Protected> find(Context context, boolean dropped);
  }

  static Targets parse(TokenCursor cursor) {
    if (cursor.accept("all", "tables", "in", "schema")) {
      return each(Securable.Kind.TABLE, cursor, () -> tablesIn(cursor.name()));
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
            .filter(known -> worded && cursor.sees(known.noun()))
            .findAny()
            .map(
                known -> {
                  cursor.next();
                  return known;
                })
            .orElse(Securable.Kind.TABLE);
    return each(kind, cursor, () -> one(kind, cursor));
  }

  private static Targets each(Securable.Kind kind, TokenCursor cursor, Supplier<Finder> item) {
    return new Targets(kind, cursor.list(item));
  }

  /** Reads the name of one securable. */
  static Finder one(Securable.Kind kind, TokenCursor cursor) {
    if (kind == Securable.Kind.TABLE || kind == Securable.Kind.VIEW) {
      Name name = Name.parse(cursor);
      return (context, dropped) -> List.of(relation(context, kind, name, dropped));
    }
    String name = RefCommands.refName(cursor);
    return (context, dropped) ->
        List.of(
            switch (kind) {
              case DATABASE -> database(name);
              case SCHEMA -> Protected.of(context.names(), schema(context, name, dropped));
              default -> Protected.of(RefCommands.require(context, kind.noun(), name));
            });
  }

  private static Protected relation(
      Context context, Securable.Kind kind, Name name, boolean dropped) {
    Names names = context.names();
    Entry entry =
        names
            .find(name)
            .or(() -> dropped ? HistoryCommands.lastDropped(context, name) : Optional.empty())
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

  private static Finder tablesIn(String name) {
    return (context, dropped) -> {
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

  List<Protected> find(Context context, boolean dropped) {
    return finders.stream()
        .flatMap(finder -> finder.find(context, dropped).stream())
        .distinct()
        .toList();
  }
}
