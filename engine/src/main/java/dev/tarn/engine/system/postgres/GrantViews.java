package dev.tarn.engine.system.postgres;

import static dev.tarn.engine.system.declare.CatalogTypes.NAME;
import static dev.tarn.engine.system.declare.CatalogTypes.VARCHAR;
import static dev.tarn.engine.system.inventory.SchemaName.INFORMATION_SCHEMA;
import static dev.tarn.engine.system.postgres.InformationSchema.NO;
import static dev.tarn.engine.system.postgres.InformationSchema.YES;

import dev.tarn.catalog.access.Acl;
import dev.tarn.catalog.access.Grant;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.inventory.Inventory;
import dev.tarn.engine.system.inventory.Relation;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The SQL standard's views of the privileges on tables and on their columns. */
final class GrantViews {
  private record Granted(Inventory lake, Relation relation, boolean withPublic) {
    List<Row> onTable() {
      return known().filter(Grant::isOnWhole).map(grant -> row(grant, "")).toList();
    }

    /** A grant on the table is listed for each column. */
    List<Row> onColumns() {
      List<Grant> grants =
          known().filter(grant -> Privilege.ON_COLUMNS.contains(grant.privilege())).toList();
      return relation.attributes().stream()
          .flatMap(
              attribute ->
                  grants.stream()
                      .filter(grant -> grant.covers(Optional.of(ColumnGrants.keyOf(attribute))))
                      .map(grant -> row(grant, attribute.name())))
          .distinct()
          .toList();
    }

    private Stream<Grant> known() {
      return lake.rights()
          .knownGrants(acl())
          .filter(grant -> withPublic || !grant.grantee().equals(RoleId.PUBLIC));
    }

    private Row row(Grant grant, String column) {
      return new Row(
          grant.grantor(),
          grant.grantee(),
          column,
          grant.privilege(),
          grant.grantable() || lake.rules().inheritedBy(grant.grantee()).contains(acl().owner()));
    }

    private Acl acl() {
      return lake.relations().acl(relation).orElseThrow();
    }
  }

  private record Row(
      RoleId grantor, RoleId grantee, String column, Privilege privilege, boolean grantable) {}

  private GrantViews() {}

  static Declaration<?, ?> ofTables(String name, long oid, boolean withPublic) {
    return withPrivilege(begun(name, oid, withPublic, Granted::onTable))
        .column("with_hierarchy", VARCHAR, row -> row.privilege() == Privilege.SELECT ? YES : NO);
  }

  static Declaration<?, ?> ofColumns(String name, long oid, boolean withPublic) {
    return withPrivilege(
        begun(name, oid, withPublic, Granted::onColumns).column("column_name", NAME, Row::column));
  }

  private static Declaration<Granted, Row> begun(
      String name, long oid, boolean withPublic, Function<Granted, List<Row>> rows) {
    return InformationSchema.withTableName(
        Declaration.nested(
                INFORMATION_SCHEMA,
                name,
                oid,
                lake ->
                    lake.relations()
                        .stored()
                        .filter(
                            relation ->
                                relation.stored().isPresent() && !relation.schema().isTemporary())
                        .map(relation -> new Granted(lake, relation, withPublic)),
                rows)
            .lookedUp("grantor", NAME, (lake, row) -> lake.nameOf(row.grantor()))
            .lookedUp("grantee", NAME, (lake, row) -> lake.nameOf(row.grantee())),
        Granted::relation);
  }

  private static Declaration<Granted, Row> withPrivilege(Declaration<Granted, Row> declaration) {
    return declaration
        .column("privilege_type", VARCHAR, row -> row.privilege().name())
        .column("is_grantable", VARCHAR, row -> row.grantable() ? YES : NO);
  }
}
