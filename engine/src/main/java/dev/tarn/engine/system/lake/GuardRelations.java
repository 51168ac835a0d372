package dev.tarn.engine.system.lake;

import static dev.tarn.common.SqlType.Simple.BOOLEAN;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.engine.system.declare.CatalogTypes.TEXTS;
import static dev.tarn.engine.system.inventory.SchemaName.SYS;

import dev.tarn.catalog.guard.Guards;
import dev.tarn.engine.govern.RoleTies;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.inventory.Guarded;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Row policies, masks and labels. */
public final class GuardRelations {
  private GuardRelations() {}

  public static List<Declaration<?, ?>> all() {
    return List.of(policies(), masks(), labels());
  }

  private static <T> Declaration<Guarded.Item<T>, Guarded.Item<T>> ofRules(
      String name, long oid, Function<Guards, Collection<T>> rules) {
    return Declaration.of(SYS, name, oid, lake -> Guarded.each(lake, rules))
        .column("schema_name", TEXT, item -> item.on().schemaName())
        .column("table_name", TEXT, item -> item.on().tableName());
  }

  private static Declaration<?, ?> policies() {
    return ofRules("policies", 15180, Guards::policies)
        .column("label", TEXT, item -> item.on().label())
        .column("name", TEXT, item -> item.rule().name())
        .column("enabled", BOOLEAN, item -> item.on().guards().rowSecurity())
        .column("restrictive", BOOLEAN, item -> item.rule().restrictive())
        .column("command", TEXT, item -> item.rule().action().name())
        .lookedUp(
            "roles",
            TEXTS,
            (lake, item) -> RoleTies.namesOf(lake.rules(), item.rule().roles().stream()))
        .column("using_rows", TEXT, item -> item.on().shown(item.rule().using()))
        .column("with_check", TEXT, item -> item.on().shown(item.rule().check()));
  }

  private static Declaration<?, ?> masks() {
    return ofRules("masks", 15181, Guards::masks)
        .column("label", TEXT, item -> item.on().label())
        .column("name", TEXT, item -> item.rule().name())
        .column("column_name", TEXT, item -> item.rule().spot().map(item.on()::nameOf))
        .lookedUp(
            "except_roles",
            TEXTS,
            (lake, item) -> RoleTies.namesOf(lake.rules(), item.rule().except().stream()))
        .column("expression", TEXT, item -> item.on().shown(Optional.of(item.rule().expression())));
  }

  private static Declaration<?, ?> labels() {
    return ofRules("labels", 15182, Guards::labels)
        .column("column_name", TEXT, item -> item.on().nameOf(item.rule().spot()))
        .column("label", TEXT, item -> item.rule().name())
        .column("followed", BOOLEAN, item -> item.rule().followed());
  }
}
