package dev.tarn.engine.system.show;

import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.engine.system.inventory.SchemaName.SYS;

import dev.tarn.catalog.sources.SourceCatalog;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Lake;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.command.Select;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.sources.RemoteListings;
import dev.tarn.engine.system.inventory.Identifiers;
import dev.tarn.engine.system.inventory.Inventory;
import dev.tarn.engine.system.inventory.Relation;
import dev.tarn.engine.system.inventory.Relations;
import dev.tarn.engine.system.inventory.SchemaName;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** SHOW SCHEMAS, TABLES, VIEWS, BRANCHES, TAGS, ROLES, USERS, TOKENS and the rules. */
public record ShowObjects(Function<Context, Inventory> inventory) {
  private static final List<Column> NAMES = List.of(new Column("name", TEXT));

  public void register(Commands commands) {
    commands.register(this::schemas, "show schemas");
    commands.register(cursor -> relations(cursor, "tables", Relation.Kind.TABLE), "show tables");
    commands.register(cursor -> relations(cursor, "views", Relation.Kind.VIEW), "show views");
    rows(commands, "branches", "branches ORDER BY name");
    rows(commands, "tags", "tags ORDER BY name");
    rows(commands, "roles", "roles ORDER BY name");
    rows(commands, "users", "roles WHERE can_login ORDER BY name");
    rows(commands, "policies", "policies ORDER BY 1, 2, 3, 4");
    rows(commands, "masks", "masks ORDER BY 1, 2, 3, 4");
    rows(commands, "shares", "shares ORDER BY name");
    rows(commands, "recipients", "recipients ORDER BY name");
    rows(commands, "labels", "labels ORDER BY 1, 2, 3, 4");
    rows(commands, "tokens", "tokens ORDER BY user_name, created_at, id");
  }

  private Command schemas(TokenCursor cursor) {
    cursor.expect("show", "schemas");
    String catalog = cursor.accept("from") || cursor.accept("in") ? cursor.name() : Lake.DATABASE;
    return names(
        lake -> {
          if (catalog.equals(Lake.DATABASE)) {
            return lake.relations()
                .schemas()
                .filter(schema -> !schema.isBuiltIn())
                .map(SchemaName::name);
          }
          RemoteListings listings = new RemoteListings(lake.context());
          return listings.schemas(listings.require(catalog), any -> true).stream();
        });
  }

  private Command relations(TokenCursor cursor, String word, Relation.Kind kind) {
    cursor.expect("show", word);
    if (!cursor.accept("from") && !cursor.accept("in")) {
      return names(
          lake ->
              ofKind(lake.relations().stored().filter(lake.relations()::isVisible), kind)
                  .map(Relation::name));
    }
    String first = cursor.name();
    Optional<String> second = cursor.accept(".") ? Optional.of(cursor.name()) : Optional.empty();
    return names(
        lake -> {
          boolean isCatalog =
              first.equals(Lake.DATABASE)
                  || lake.rules().find(SourceCatalog.BOOK, first).isPresent();
          if (second.isEmpty() && (!isCatalog || lake.relations().schema(first).isPresent())) {
            return own(lake.relations(), Optional.of(first), kind);
          }
          return first.equals(Lake.DATABASE)
              ? own(lake.relations(), second, kind)
              : remote(new RemoteListings(lake.context()), first, second, kind);
        });
  }

  private static Stream<String> own(
      Relations relations, Optional<String> schema, Relation.Kind kind) {
    return schema
        .map(relations::requireSchema)
        .map(
            wanted ->
                ofKind(
                        relations.readable().filter(relation -> relation.schema().equals(wanted)),
                        kind)
                    .map(Relation::name))
        .orElseGet(() -> ofKind(relations.stored(), kind).map(Relation::qualifiedName));
  }

  // Whoever looks for a system table does not care which of the two it is.
  private static Stream<Relation> ofKind(Stream<Relation> relations, Relation.Kind kind) {
    return relations.filter(relation -> relation.kind() == kind || relation.schema().isBuiltIn());
  }

  private static Stream<String> remote(
      RemoteListings listings, String name, Optional<String> schema, Relation.Kind kind) {
    SourceCatalog catalog = listings.require(name);
    if (kind == Relation.Kind.VIEW) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED,
              "the views of catalog \"%s\" are not told from its tables",
              name)
          .withHint("SHOW TABLES lists both.");
    } else if (schema.isPresent()) {
      listings.requireSchema(catalog, schema.get());
      return listings.tables(catalog, schema.get()).stream();
    }
    return listings.schemas(catalog, any -> true).stream()
        .flatMap(
            each ->
                listings.tables(catalog, each).stream()
                    .map(table -> Identifiers.quote(each) + "." + Identifiers.quote(table)));
  }

  private Command names(Function<Inventory, Stream<String>> names) {
    return Command.listing(
        "SHOW",
        NAMES,
        context -> names.apply(inventory.apply(context)).sorted().map(List::of).toList());
  }

  /** A statement that is short for a query of a relation in {@code sys}. */
  private static void rows(Commands commands, String word, String relationAndClauses) {
    commands.register(
        cursor -> {
          cursor.expect("show", word);
          return new Select(
              Fragment.of("SELECT * FROM " + SYS.name() + "." + relationAndClauses).tokens());
        },
        "show " + word);
  }
}
