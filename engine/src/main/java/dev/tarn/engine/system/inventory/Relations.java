package dev.tarn.engine.system.inventory;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Acl;
import dev.tarn.catalog.access.Securable;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import dev.tarn.table.SchemaProperties;
import dev.tarn.table.TemporaryObjects;
import dev.tarn.table.Transaction;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists and finds the schemas and relations of a transaction that its user may know, the built-in
 * ones included.
 */
public final class Relations {
  /** Whoever asks for the rules of this many objects is going to ask for all. */
  private static final int ASKED_ONE_BY_ONE = 64;

  private final Context context;
  private final Rights rights;
  private final boolean filtered;
  private int asked;
  private @Nullable Relations unfiltered;
  private final Transaction transaction;
  private final Namespace namespace;
  private final Names names;
  private final ReceivedRelations received;
  private final Supplier<List<BuiltInRelation>> builtIn;
  private final Map<Long, Optional<SchemaName>> schemasByOid = new HashMap<>();
  private final Map<String, Optional<SchemaName>> schemasByName = new HashMap<>();

  public Relations(Context context, Supplier<List<BuiltInRelation>> builtIn) {
    this(context, builtIn, true);
  }

  private Relations(Context context, Supplier<List<BuiltInRelation>> builtIn, boolean filtered) {
    this.context = context;
    this.filtered = filtered;
    this.transaction = context.transaction();
    this.rights = context.rights();
    this.namespace = transaction.namespace();
    this.names = new Names(context, namespace);
    this.builtIn =
        rights.isRecipient()
            ? () -> builtIn.get().stream().filter(relation -> isListed(relation.schema())).toList()
            : builtIn;
    this.received = new ReceivedRelations(context);
  }

  public Rights rights() {
    return rights;
  }

  /**
   * Also finds what the user may not know. The caller must show nothing of that but its oid or its
   * name.
   */
  public Relations unfiltered() {
    if (unfiltered == null) {
      unfiltered = new Relations(context, builtIn, false);
    }
    return unfiltered;
  }

  /** A recipient's tools show it its shares, and nothing of how the lake is run. */
  private boolean isListed(SchemaName schema) {
    return !rights.isRecipient() || !schema.equals(SchemaName.SYS);
  }

  private boolean shows(Entry entry) {
    return !filtered || rights.mayKnow(entry);
  }

  private Stream<Entry> shown(Predicate<Entry> wanted) {
    List<Entry> entries = namespace.all().stream().filter(wanted).toList();
    return (filtered ? rights.known(entries) : entries).stream();
  }

  /** Absent for what is built in or temporary. A key has its table's. */
  public Optional<Acl> acl(Relation relation) {
    return relation
        .stored()
        .filter(entry -> !relation.schema().isTemporary())
        .map(entry -> acl(Securable.of(entry)));
  }

  public Optional<Acl> acl(SchemaName schema) {
    return schema.isBuiltIn() || schema.isTemporary() || rights.isRecipient()
        ? Optional.empty()
        : Optional.of(acl(Securable.schema(new ObjectId(schema.oid()))));
  }

  private Acl acl(Securable on) {
    if (++asked == ASKED_ONE_BY_ONE) {
      rights.rules().fetch(namespace.all().stream().map(Securable::of));
    }
    return rights.rules().acl(on);
  }

  /** Every schema. The temporary one counts while it holds something. */
  public Stream<SchemaName> schemas() {
    Stream<SchemaName> stored =
        shown(
                entry ->
                    entry.kind() == Entry.Kind.SCHEMA
                        || entry.parent().equals(TemporaryObjects.SCHEMA))
            .map(
                entry ->
                    entry.kind() == Entry.Kind.SCHEMA
                        ? SchemaName.of(entry)
                        : SchemaName.TEMPORARY);
    return Stream.of(
            SchemaName.BUILT_IN.stream().filter(this::isListed),
            stored.distinct(),
            received.schemas())
        .flatMap(some -> some);
  }

  public Optional<SchemaName> schema(long oid) {
    return schemasByOid.computeIfAbsent(
        oid,
        unused ->
            unstored()
                .filter(schema -> schema.oid() == oid)
                .findAny()
                .or(
                    () ->
                        namespace
                            .live(new ObjectId(oid))
                            .filter(entry -> entry.kind() == Entry.Kind.SCHEMA && shows(entry))
                            .map(SchemaName::of)));
  }

  public Optional<SchemaName> schema(String name) {
    return schemasByName.computeIfAbsent(
        name,
        unused ->
            unstored()
                .filter(schema -> schema.name().equals(name))
                .findAny()
                .or(() -> namespace.find(ObjectId.ROOT, name).map(SchemaName::of)));
  }

  public SchemaName requireSchema(String name) {
    return schema(name)
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.UNDEFINED_SCHEMA, "schema \"%s\" does not exist", name));
  }

  private Stream<SchemaName> unstored() {
    return Stream.of(
            SchemaName.BUILT_IN.stream().filter(this::isListed),
            Stream.of(SchemaName.TEMPORARY),
            received.schemas())
        .flatMap(some -> some);
  }

  public Optional<String> comment(SchemaName schema) {
    return namespace
        .live(new ObjectId(schema.oid()))
        .filter(this::shows)
        .flatMap(SchemaProperties::comment)
        .filter(comment -> !comment.isEmpty());
  }

  /** The users' tables and views, by schema and name. */
  public Stream<Relation> stored() {
    return Stream.concat(
            shown(entry -> entry.kind() != Entry.Kind.SCHEMA).flatMap(entry -> of(entry).stream()),
            received.all())
        .sorted(Comparator.comparing(Relation::schemaName).thenComparing(Relation::name));
  }

  public Stream<StoredTable> tables() {
    return stored().filter(StoredTable.class::isInstance).map(StoredTable.class::cast);
  }

  public Stream<StoredView> views() {
    return stored().filter(StoredView.class::isInstance).map(StoredView.class::cast);
  }

  /**
   * One key for each table. Whether it {@linkplain Relation#exists exists} costs a read to tell.
   */
  public Stream<PrimaryKey> possibleKeys() {
    return tables().map(PrimaryKey::new);
  }

  /** Everything that a query can read, beginning with what costs nothing to describe. */
  public Stream<Relation> readable() {
    return Stream.concat(builtIn.get().stream(), stored());
  }

  public Stream<Relation> withPossibleKeys() {
    return readable()
        .flatMap(
            relation ->
                relation instanceof StoredTable table
                    ? Stream.of(table, new PrimaryKey(table))
                    : Stream.of(relation));
  }

  public Optional<Relation> withOid(long oid) {
    if (oid >= DerivedOid.ROW_TYPE.first()) {
      return ownerOf(DerivedOid.INDEX, oid).flatMap(this::keyOf);
    }
    return oid < ObjectId.FIRST_OF_USERS
        ? findBuiltIn(relation -> relation.oid() == oid)
        : storedWithOid(oid);
  }

  /** The table or view to which something of this kind and oid belongs. */
  public Optional<Relation> ownerOf(DerivedOid kind, long oid) {
    return kind.relationOf(oid).flatMap(this::storedWithOid);
  }

  private Optional<Relation> storedWithOid(long oid) {
    return namespace
        .live(new ObjectId(oid))
        .filter(entry -> entry.kind() != Entry.Kind.SCHEMA)
        .flatMap(this::of)
        .or(() -> received.withOid(oid));
  }

  public Optional<Relation> named(Name name) {
    List<SchemaName> schemas =
        names.schemasFor(name).stream().flatMap(schema -> schema(schema).stream()).toList();
    return find(schemas, name.last()).or(() -> findKey(schemas, name.last()));
  }

  public Relation require(Name name) {
    return named(name)
        .orElseThrow(
            () ->
                unfiltered()
                    .named(name)
                    .map(hidden -> Rights.denied("relation", name.last()))
                    .orElseGet(() -> Names.missing(name)));
  }

  /** The relation that a text such as {@code sales."Order Lines"} names. */
  public Relation require(String name) {
    return require(new Name(Identifiers.parse(name), -1));
  }

  /** Whether its name finds it without a schema. */
  public boolean isVisible(Relation relation) {
    return unfiltered()
        .named(new Name(List.of(relation.name()), -1))
        .filter(found -> found.oid() == relation.oid())
        .isPresent();
  }

  /** The shortest SQL that names it. */
  public String shortName(Relation relation) {
    return isVisible(relation) ? Identifiers.quote(relation.name()) : relation.qualifiedName();
  }

  private Optional<Relation> find(List<SchemaName> schemas, String name) {
    for (SchemaName schema : schemas) {
      Optional<Relation> found =
          schema.isBuiltIn()
              ? findBuiltIn(
                  relation -> relation.schema().equals(schema) && relation.name().equals(name))
              : namespace
                  .find(new ObjectId(schema.oid()), name)
                  .flatMap(this::of)
                  .or(() -> received.named(schema, name));
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  private Optional<Relation> findKey(List<SchemaName> schemas, String name) {
    return name.endsWith(PrimaryKey.SUFFIX)
        ? find(schemas, name.substring(0, name.length() - PrimaryKey.SUFFIX.length()))
            .flatMap(this::keyOf)
        : Optional.empty();
  }

  /** That a table has a key is part of its definition, so even {@link #unfiltered} hides it. */
  private Optional<Relation> keyOf(Relation table) {
    return table.stored().filter(rights::mayKnow).flatMap(known -> table.primaryKey());
  }

  private Optional<Relation> findBuiltIn(Predicate<Relation> test) {
    return builtIn.get().stream().map(Relation.class::cast).filter(test).findAny();
  }

  private Optional<Relation> of(Entry entry) {
    return Optional.of(entry)
        .filter(this::shows)
        .flatMap(shown -> schema(entry.parent().value()))
        .map(
            schema ->
                entry.kind() == Entry.Kind.TABLE
                    ? new StoredTable(schema, entry, transaction)
                    : new StoredView(schema, entry, transaction));
  }
}
