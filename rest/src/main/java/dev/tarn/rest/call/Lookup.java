package dev.tarn.rest.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.sharing.Received;
import dev.tarn.table.SchemaNames;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;

/**
 * Finds objects at one commit, for one caller. What they may not know does not exist. Clients match
 * the wording of these errors.
 */
public record Lookup(Rights rights, Ref ref, CatalogSnapshot snapshot) {
  public static String schemaName(Namespace namespace) {
    return SchemaNames.of(List.of(namespace.levels()));
  }

  /** Also one that the caller may not know. */
  public Optional<Entry> anySchema(Namespace namespace) {
    return namespace.isEmpty()
        ? Optional.empty()
        : rights.isRecipient()
            ? shares().schema(schemaName(namespace))
            : snapshot.find(ObjectId.ROOT, schemaName(namespace));
  }

  public Optional<Entry> findSchema(Namespace namespace) {
    return anySchema(namespace).filter(this::mayKnow);
  }

  private boolean mayKnow(Entry entry) {
    return rights.isRecipient() || rights.mayKnow(entry);
  }

  ShareNames shares() {
    return new ShareNames(Received.by(rights, snapshot));
  }

  public Entry schema(Namespace namespace) {
    return findSchema(namespace).orElseThrow(() -> missing(namespace));
  }

  public static NoSuchNamespaceException missing(Namespace namespace) {
    return new NoSuchNamespaceException("Namespace does not exist: %s", namespace);
  }

  /** The table or view of this name, also if the caller may not know it. */
  public Optional<Entry> holder(TableIdentifier name) {
    return name.name().indexOf('\0') >= 0
        ? Optional.empty()
        : anySchema(name.namespace())
            .flatMap(
                schema ->
                    rights.isRecipient()
                        ? shares().table(schema, name.name())
                        : snapshot.find(schema.id(), name.name()));
  }

  public Optional<Entry> find(Entry.Kind kind, TableIdentifier name) {
    return holder(name).filter(entry -> entry.kind() == kind && mayKnow(entry));
  }

  public Entry require(Entry.Kind kind, TableIdentifier name) {
    return find(kind, name).orElseThrow(() -> missing(kind, name));
  }

  public static RuntimeException missing(Entry.Kind kind, TableIdentifier name) {
    return kind == Entry.Kind.VIEW
        ? new NoSuchViewException("View does not exist: %s", name)
        : new NoSuchTableException("Table does not exist: %s", name);
  }

  /** Metadata tells the bounds of every column, so it takes the right to read the rows. */
  public Entry readable(Entry.Kind kind, TableIdentifier name) {
    Entry entry = require(kind, name);
    Restriction.requireSeesAll(rights, entry, "its files");
    return entry;
  }

  /** The schema in which the caller may put an object of this name. */
  public Entry schemaFor(TableIdentifier name) {
    Entry schema = schema(name.namespace());
    rights.require(Privilege.CREATE, schema);
    checkNew(name.name());
    return schema;
  }

  /** As {@link #schemaFor}, and throws if the name is taken. */
  public Entry schemaForNew(Entry.Kind kind, TableIdentifier name) {
    Entry schema = schemaFor(name);
    Optional<Entry> holder = holder(name);
    if (holder.isPresent()) {
      throw new AlreadyExistsException(
          "%s %salready exists: %s",
          title(holder.get().kind()), holder.get().kind() == kind ? "" : "with same name ", name);
    }
    return schema;
  }

  public static String title(Entry.Kind kind) {
    return kind == Entry.Kind.VIEW ? "View" : "Table";
  }

  public static String checkNew(String name) {
    if (name.isEmpty() || name.indexOf('\0') >= 0 || !UTF_8.newEncoder().canEncode(name)) {
      throw new BadRequestException("A name cannot be empty, or hold NUL or half a character");
    }
    return Names.checkNew(name);
  }

  /** The branch, if the caller may commit to it. */
  public BranchId writableBranch() {
    BranchId branch =
        ref.branch()
            .orElseThrow(
                () ->
                    new TarnException(ErrorCode.READ_ONLY, "tag \"%s\" is read-only", ref.name()));
    rights.requireDirectWrite(ref);
    return branch;
  }
}
