package dev.tarn.engine.system.show;

import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.engine.system.inventory.SchemaName.SYS;

import dev.tarn.common.Column;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.command.Select;
import dev.tarn.engine.context.Context;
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
    rows(commands, "labels", "labels ORDER BY 1, 2, 3, 4");
    rows(commands, "tokens", "tokens ORDER BY user_name, created_at, id");
  }

  private Command schemas(TokenCursor cursor) {
    cursor.expect("show", "schemas");
    return names(
        relations ->
            relations.schemas().filter(schema -> !schema.isBuiltIn()).map(SchemaName::name));
  }

  private Command relations(TokenCursor cursor, String word, Relation.Kind kind) {
    cursor.expect("show", word);
    Optional<String> schema =
        cursor.accept("from") || cursor.accept("in")
            ? Optional.of(cursor.name())
            : Optional.empty();
    return names(
        relations ->
            schema
                .map(relations::requireSchema)
                .map(
                    wanted ->
                        relations.readable().filter(relation -> relation.schema().equals(wanted)))
                .orElseGet(() -> relations.stored().filter(relations::isVisible))
                // Whoever looks for a system table does not care which of the two it is.
                .filter(relation -> relation.kind() == kind || relation.schema().isBuiltIn())
                .map(Relation::name));
  }

  private Command names(Function<Relations, Stream<String>> names) {
    return Command.listing(
        "SHOW",
        NAMES,
        context ->
            names.apply(inventory.apply(context).relations()).sorted().map(List::of).toList());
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
