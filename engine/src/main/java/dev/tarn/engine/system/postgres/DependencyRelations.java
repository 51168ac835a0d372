package dev.tarn.engine.system.postgres;

import static dev.tarn.common.SqlType.Simple.INTEGER;
import static dev.tarn.engine.system.declare.CatalogTypes.LETTER;
import static dev.tarn.engine.system.declare.CatalogTypes.OID;
import static dev.tarn.engine.system.inventory.SchemaName.PG_CATALOG;

import dev.tarn.catalog.access.RoleId;
import dev.tarn.duck.plan.Filter;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.declare.KeyFilter;
import dev.tarn.engine.system.inventory.Attribute;
import dev.tarn.engine.system.inventory.DerivedOid;
import dev.tarn.engine.system.inventory.Inventory;
import dev.tarn.engine.system.inventory.PrimaryKey;
import dev.tarn.engine.system.inventory.Relation;
import dev.tarn.engine.system.inventory.Relations;
import dev.tarn.engine.system.inventory.StoredTable;
import dev.tarn.engine.system.inventory.StoredView;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The catalogs of what depends on what. A row is shown if the user may know both of its ends. */
public final class DependencyRelations {
  private static final String NORMAL = "n";
  private static final String AUTOMATIC = "a";
  private static final String INTERNAL = "i";

  /**
   * Dependencies that agree in all that a query can be answered by without reading a table's
   * metadata.
   */
  private record Group(
      long catalog, long onCatalog, long on, String type, Supplier<List<Link>> links) {}

  private record Link(long object, int onColumn) {}

  private record Owned(long catalog, long object, RoleId owner) {}

  private DependencyRelations() {}

  public static List<Declaration<?, ?>> all() {
    return List.of(dependencies(), ownerships());
  }

  private static Declaration<?, ?> dependencies() {
    return Declaration.<Group, Link>asking(
            PG_CATALOG,
            "pg_depend",
            2608,
            (lake, filter) -> groups(lake.relations(), filter.get()),
            group -> group.links.get())
        .key("classid", OID, Group::catalog)
        .column("objid", OID, Link::object)
        .key("objsubid", INTEGER, group -> 0)
        .key("refclassid", OID, Group::onCatalog)
        .key("refobjid", OID, Group::on)
        .column("refobjsubid", INTEGER, Link::onColumn)
        .key("deptype", LETTER, Group::type)
        .lazyRows();
  }

  private static Stream<Group> groups(Relations relations, Filter filter) {
    boolean withSources = KeyFilter.on(filter, "deptype").test(NORMAL);
    return relations
        .stored()
        .flatMap(
            relation ->
                Stream.concat(
                    ofAny(relation),
                    relation instanceof StoredView view
                        ? ofView(view, withSources ? view.reads(relations) : List.of())
                        : relation instanceof StoredTable table ? ofTable(table) : Stream.empty()));
  }

  private static Group one(long catalog, long object, long onCatalog, long on, String type) {
    return new Group(catalog, onCatalog, on, type, () -> List.of(new Link(object, 0)));
  }

  private static Stream<Group> ofAny(Relation relation) {
    long rowType = DerivedOid.ROW_TYPE.of(relation);
    return Stream.of(
        one(Oids.PG_CLASS, relation.oid(), Oids.PG_NAMESPACE, relation.schema().oid(), NORMAL),
        one(Oids.PG_TYPE, rowType, Oids.PG_CLASS, relation.oid(), INTERNAL),
        one(Oids.PG_TYPE, DerivedOid.ARRAY_TYPE.of(relation), Oids.PG_TYPE, rowType, INTERNAL));
  }

  private static Stream<Group> ofTable(StoredTable table) {
    PrimaryKey key = new PrimaryKey(table);
    return Stream.of(
        new Group(
            Oids.PG_CONSTRAINT,
            Oids.PG_CLASS,
            table.oid(),
            AUTOMATIC,
            () -> onColumns(key.constraintOid(), key.covered())),
        new Group(
            Oids.PG_CLASS,
            Oids.PG_CONSTRAINT,
            key.constraintOid(),
            INTERNAL,
            () -> key.exists() ? List.of(new Link(key.oid(), 0)) : List.of()),
        new Group(
            Oids.PG_ATTRDEF,
            Oids.PG_CLASS,
            table.oid(),
            AUTOMATIC,
            () ->
                table.attributes().stream()
                    .filter(ColumnRelations::hasDefault)
                    .map(column -> new Link(ColumnRelations.defaultOid(column), column.number()))
                    .toList()));
  }

  private static Stream<Group> ofView(StoredView view, List<StoredView.Read> reads) {
    long rule = DerivedOid.RULE.of(view);
    return Stream.concat(
        Stream.of(INTERNAL, NORMAL)
            .map(type -> one(Oids.PG_REWRITE, rule, Oids.PG_CLASS, view.oid(), type)),
        reads.stream()
            .map(
                read ->
                    new Group(
                        Oids.PG_REWRITE,
                        Oids.PG_CLASS,
                        read.relation().oid(),
                        NORMAL,
                        () ->
                            read.columns().isEmpty()
                                ? List.of(new Link(rule, 0))
                                : onColumns(rule, read.columns()))));
  }

  private static List<Link> onColumns(long object, List<Attribute> columns) {
    return columns.stream().map(column -> new Link(object, column.number())).toList();
  }

  private static Declaration<?, ?> ownerships() {
    return Declaration.of(PG_CATALOG, "pg_shdepend", 1214, DependencyRelations::owned)
        .constant(OID, Oids.DATABASE, "dbid")
        .column("classid", OID, Owned::catalog)
        .column("objid", OID, Owned::object)
        .constant(INTEGER, 0, "objsubid")
        .constant(OID, Oids.PG_AUTHID, "refclassid")
        .column("refobjid", OID, owned -> owned.owner.value())
        .constant(LETTER, "o", "deptype");
  }

  /** As in PostgreSQL, nothing is listed for the founder, who cannot be dropped. */
  private static Stream<Owned> owned(Inventory lake) {
    return Stream.concat(
            lake.relations()
                .schemas()
                .map(schema -> new Owned(Oids.PG_NAMESPACE, schema.oid(), lake.ownerOf(schema))),
            lake.relations()
                .stored()
                .map(relation -> new Owned(Oids.PG_CLASS, relation.oid(), lake.ownerOf(relation))))
        .filter(owned -> !owned.owner.equals(RoleId.FOUNDER));
  }
}
