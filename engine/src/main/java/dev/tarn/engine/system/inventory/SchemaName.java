package dev.tarn.engine.system.inventory;

import dev.tarn.catalog.Entry;
import dev.tarn.engine.context.Names;
import dev.tarn.table.TemporaryObjects;
import java.util.List;
import java.util.Optional;

/** A schema and its oid. */
public record SchemaName(long oid, String name) {
  public static final SchemaName PG_CATALOG = new SchemaName(11, "pg_catalog");
  public static final SchemaName INFORMATION_SCHEMA = new SchemaName(13207, "information_schema");
  public static final SchemaName SYS = new SchemaName(15000, "sys");
  public static final SchemaName TEMPORARY =
      new SchemaName(TemporaryObjects.SCHEMA.value(), Names.TEMPORARY_SCHEMA);

  public static final List<SchemaName> BUILT_IN = List.of(PG_CATALOG, INFORMATION_SCHEMA, SYS);

  static SchemaName of(Entry entry) {
    return new SchemaName(entry.id().value(), entry.name());
  }

  public static Optional<SchemaName> builtIn(String name) {
    return BUILT_IN.stream().filter(schema -> schema.name.equals(name)).findAny();
  }

  public boolean isBuiltIn() {
    return BUILT_IN.contains(this);
  }

  public boolean isTemporary() {
    return equals(TEMPORARY);
  }
}
