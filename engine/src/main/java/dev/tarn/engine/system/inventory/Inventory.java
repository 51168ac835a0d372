package dev.tarn.engine.system.inventory;

import dev.tarn.catalog.access.Acl;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.grants.GrantListing;
import dev.tarn.engine.shares.Backend;
import java.util.Optional;
import java.util.stream.Stream;

/** All that the system relations and the catalog functions can tell one statement. */
public record Inventory(Context context, Relations relations, TypeNames typeNames) {
  public Rights rights() {
    return relations.rights();
  }

  public Rules rules() {
    return rights().rules();
  }

  public String nameOf(RoleId role) {
    return GrantListing.nameOf(rules(), role);
  }

  /** What is built in is the founder's, and what is temporary is the user's. */
  public RoleId ownerOf(Relation relation) {
    return relations
        .acl(relation)
        .map(Acl::owner)
        .orElseGet(() -> ownerOfUnstored(relation.schema()));
  }

  public RoleId ownerOf(SchemaName schema) {
    return relations.acl(schema).map(Acl::owner).orElseGet(() -> ownerOfUnstored(schema));
  }

  private RoleId ownerOfUnstored(SchemaName schema) {
    return schema.isTemporary() ? rights().role().id() : RoleId.FOUNDER;
  }

  /**
   * Sizes, counts and files tell of a table's rows, so they take the right to read all of those.
   */
  public boolean mayRead(Relation relation) {
    return relation instanceof StoredTable table
        ? Restriction.seesAll(rights(), table.entry())
        : !(relation instanceof ReceivedRelation);
  }

  /** A view's query. A built-in relation has none. */
  public Optional<String> queryOf(Relation relation) {
    return relation instanceof StoredView view
        ? Optional.of(new ViewText(context, relations.unfiltered(), view.view()).current())
        : Optional.empty();
  }

  /** The sessions of this node that the user may know of. */
  public Stream<Backend> sessions() {
    return context
        .session()
        .user()
        .backends()
        .all()
        .filter(backend -> !rights().isRecipient() || rights().inherits(backend.user()));
  }
}
