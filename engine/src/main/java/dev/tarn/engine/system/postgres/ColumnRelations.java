package dev.tarn.engine.system.postgres;

import static dev.tarn.common.SqlType.Simple.BOOLEAN;
import static dev.tarn.common.SqlType.Simple.INTEGER;
import static dev.tarn.common.SqlType.Simple.SMALLINT;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.engine.system.declare.CatalogTypes.LETTER;
import static dev.tarn.engine.system.declare.CatalogTypes.NAME;
import static dev.tarn.engine.system.declare.CatalogTypes.OID;
import static dev.tarn.engine.system.declare.CatalogTypes.TEXTS;
import static dev.tarn.engine.system.inventory.SchemaName.PG_CATALOG;

import dev.tarn.common.SqlType;
import dev.tarn.dialect.value.PgType;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.inventory.Attribute;
import dev.tarn.engine.system.inventory.Relation;
import dev.tarn.engine.system.inventory.StoredView;
import dev.tarn.engine.system.inventory.TypeNames;
import java.util.List;
import java.util.Set;

/** The catalogs of columns, their defaults and their types. */
public final class ColumnRelations {
  /** The types whose input and output functions have an underscore in their names. */
  private static final Set<String> UNDERSCORED =
      Set.of(
          "json",
          "jsonb",
          "date",
          "time",
          "timetz",
          "timestamp",
          "timestamptz",
          "interval",
          "numeric",
          "uuid",
          "record");

  private static final Set<String> WITH_MODIFIER =
      Set.of(
          "bpchar", "varchar", "time", "timetz", "timestamp", "timestamptz", "interval", "numeric");

  private static final Set<String> PREFERRED =
      Set.of("bool", "text", "oid", "float8", "timestamptz", "interval");

  /** How a {@code regproc} that names no function reads. */
  private static final String NO_FUNCTION = "-";

  private static final int MOST_COLUMNS = 1600;

  private ColumnRelations() {}

  public static List<Declaration<?, ?>> all() {
    return List.of(attributes(), defaults(), types());
  }

  private static Declaration<?, ?> attributes() {
    return Declaration.nested(
            PG_CATALOG,
            "pg_attribute",
            1249,
            lake -> lake.relations().withPossibleKeys(),
            Relation::attributes)
        .key("attrelid", OID, Relation::oid)
        .column("attname", NAME, Attribute::name)
        .column("atttypid", OID, attribute -> attribute.pgType().oid())
        .constant(INTEGER, -1, "attstattarget")
        .column("attlen", SMALLINT, attribute -> attribute.pgType().length())
        .column("attnum", SMALLINT, Attribute::number)
        .column(
            "attndims",
            INTEGER,
            attribute ->
                attribute.relation() instanceof StoredView ? 0 : dimensions(attribute.type()))
        .constant(INTEGER, -1, "attcacheoff")
        .lookedUp(
            "atttypmod", INTEGER, (lake, attribute) -> lake.typeNames().modifier(attribute.type()))
        .column("attbyval", BOOLEAN, attribute -> layout(attribute).byValue())
        .column("attalign", LETTER, attribute -> layout(attribute).alignment())
        .column("attstorage", LETTER, attribute -> layout(attribute).storage())
        .constant(LETTER, "", "attcompression")
        .column("attnotnull", BOOLEAN, attribute -> attribute.column().notNull())
        .column("atthasdef", BOOLEAN, ColumnRelations::hasDefault)
        .constant(BOOLEAN, false, "atthasmissing")
        .constant(LETTER, "", "attidentity", "attgenerated")
        .constant(BOOLEAN, false, "attisdropped")
        .constant(BOOLEAN, true, "attislocal")
        .constant(INTEGER, 0, "attinhcount")
        .column("attcollation", OID, attribute -> layout(attribute).collation())
        .lazy("attacl", TEXTS, AclText::of)
        .nulls(TEXTS, "attoptions", "attfdwoptions", "attmissingval")
        .lazyRows();
  }

  private static TypeLayout layout(Attribute attribute) {
    return TypeLayout.of(attribute.pgType());
  }

  private static int dimensions(SqlType type) {
    return type instanceof SqlType.ArrayOf array ? 1 + dimensions(array.element()) : 0;
  }

  private static boolean hasDefault(Attribute attribute) {
    return attribute.column().defaultSql().isPresent();
  }

  private static Declaration<?, ?> defaults() {
    return Declaration.nested(
            PG_CATALOG,
            "pg_attrdef",
            2604,
            lake -> lake.relations().tables(),
            table -> table.attributes().stream().filter(ColumnRelations::hasDefault).toList())
        .column(
            "oid",
            OID,
            attribute ->
                (attribute.relation().oid() * MOST_COLUMNS + attribute.number())
                    & Integer.MAX_VALUE)
        .key("adrelid", OID, Relation::oid)
        .column("adnum", SMALLINT, Attribute::number)
        .column("adbin", TEXT, Attribute::defaultExpression)
        .lazyRows();
  }

  private static Declaration<?, ?> types() {
    return Declaration.of(PG_CATALOG, "pg_type", 1247, lake -> PgType.all().stream())
        .column("oid", OID, PgType::oid)
        .column("typname", NAME, PgType::name)
        .constant(OID, PG_CATALOG.oid(), "typnamespace")
        .constant(OID, Oids.SUPERUSER, "typowner")
        .column("typlen", SMALLINT, PgType::length)
        .column("typbyval", BOOLEAN, type -> TypeLayout.of(type).byValue())
        .column(
            "typtype", LETTER, type -> type.category() == 'P' || type.category() == 'X' ? "p" : "b")
        .column("typcategory", LETTER, type -> String.valueOf(type.category()))
        .column("typispreferred", BOOLEAN, type -> PREFERRED.contains(type.name()))
        .constant(BOOLEAN, true, "typisdefined")
        .constant(LETTER, ",", "typdelim")
        .constant(OID, Oids.NONE, "typrelid")
        .column(
            "typsubscript", TEXT, type -> isArray(type) ? "array_subscript_handler" : NO_FUNCTION)
        .column("typelem", OID, PgType::elementOid)
        .column("typarray", OID, PgType::arrayOid)
        .column("typinput", TEXT, type -> function(type, "in"))
        .column("typoutput", TEXT, type -> function(type, "out"))
        .column("typreceive", TEXT, type -> function(type, "recv"))
        .column("typsend", TEXT, type -> function(type, "send"))
        .column("typmodin", TEXT, type -> modifierFunction(type, "typmodin"))
        .column("typmodout", TEXT, type -> modifierFunction(type, "typmodout"))
        .column("typanalyze", TEXT, type -> isArray(type) ? "array_typanalyze" : NO_FUNCTION)
        .column("typalign", LETTER, type -> TypeLayout.of(type).alignment())
        .column("typstorage", LETTER, type -> TypeLayout.of(type).storage())
        .constant(BOOLEAN, false, "typnotnull")
        .constant(OID, Oids.NONE, "typbasetype")
        .constant(INTEGER, TypeNames.NO_MODIFIER, "typtypmod")
        .constant(INTEGER, 0, "typndims")
        .column("typcollation", OID, type -> TypeLayout.of(type).collation())
        .nulls(TEXT, "typdefaultbin", "typdefault")
        .nulls(TEXTS, "typacl");
  }

  private static boolean isArray(PgType type) {
    return type.elementOid() != 0;
  }

  /** Drivers tell what kind of type they have by these names. */
  private static String function(PgType type, String job) {
    return isArray(type)
        ? "array_" + job
        : type.name() + (UNDERSCORED.contains(type.name()) ? "_" : "") + job;
  }

  private static String modifierFunction(PgType type, String job) {
    String scalar = PgType.withOid(type.elementOid()).orElse(type).name();
    return WITH_MODIFIER.contains(scalar) ? scalar + job : NO_FUNCTION;
  }
}
