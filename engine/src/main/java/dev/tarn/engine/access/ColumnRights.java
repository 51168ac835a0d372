package dev.tarn.engine.access;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.access.ColumnKey;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Securable;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What a user may do with the columns of one version of a table or view. A privilege on the whole
 * holds for each of them.
 */
public final class ColumnRights {
  private final Rights rights;
  private final Entry relation;
  private final Optional<RelationColumns> shapes;

  /** Without {@code shapes}, as outside a session, no grant counts that depends on them. */
  ColumnRights(Rights rights, Entry relation, Optional<RelationColumns> shapes) {
    this.rights = rights;
    this.relation = relation;
    this.shapes = shapes;
  }

  /** A table's column is given by its field id, and a view's by its place, counted from 1. */
  boolean holds(Privilege privilege, int column) {
    return holds(
        privilege,
        key ->
            relation.kind() == Entry.Kind.VIEW
                ? present().skip(column - 1L).limit(1).anyMatch(key::equals)
                : key.equals(new ColumnKey.Field(column)));
  }

  /** A grant on a column that this version lacks does not count. */
  boolean holdsOnAny(Privilege privilege) {
    return holds(privilege, key -> present().anyMatch(key::equals));
  }

  private boolean holds(Privilege privilege, Predicate<ColumnKey> wanted) {
    return rights.holds(privilege, relation)
        || (rights.reaches(relation) && isGranted(privilege, false, wanted));
  }

  /** Whether the user has the privilege, or its grant option, whatever else its use needs. */
  public boolean hasBeenGiven(Privilege privilege, boolean withOption, ColumnKey column) {
    Securable on = Securable.of(relation);
    return (withOption ? rights.mayGrant(privilege, on) : rights.holds(privilege, on))
        || isGranted(privilege, withOption, column::equals);
  }

  /** Whether the user has been given any privilege that holds for the column. */
  public boolean hasAnything(ColumnKey column) {
    return rights.owns(Securable.of(relation))
        || Privilege.ON_COLUMNS.stream()
            .anyMatch(privilege -> hasBeenGiven(privilege, false, column));
  }

  private boolean isGranted(Privilege privilege, boolean withOption, Predicate<ColumnKey> wanted) {
    return rights
        .rules()
        .acl(Securable.of(relation))
        .givesAnywhere(
            rights.grantees(),
            grant ->
                grant.privilege() == privilege
                    && (grant.grantable() || !withOption)
                    && grant.column().filter(wanted).isPresent());
  }

  private Stream<ColumnKey> present() {
    return shapes.stream()
        .flatMap(known -> known.of(relation).stream())
        .map(RelationColumns.Keyed::key);
  }
}
