package dev.tarn.engine.system.inventory;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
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

/** Lists and finds the schemas and relations of a transaction, the built-in ones included. */
public final class Relations {
  private final Transaction transaction;
  private final Namespace namespace;
  private final Names names;
  private final Supplier<List<BuiltInRelation>> builtIn;
  private final Map<Long, Optional<SchemaName>> schemasByOid = new HashMap<>();
  private final Map<String, Optional<SchemaName>> schemasByName = new HashMap<>();

  public Relations(Context context, Supplier<List<BuiltInRelation>> builtIn) {
    this.transaction = context.transaction();
    this.namespace = transaction.namespace();
    this.names = new Names(context, namespace);
    this.builtIn = builtIn;
  }

  /** Every schema. The temporary one counts while it holds something. */
  public Stream<SchemaName> schemas() {
    Stream<SchemaName> stored =
        namespace.all().stream()
            .filter(
                entry ->
                    entry.kind() == Entry.Kind.SCHEMA
                        || entry.parent().equals(TemporaryObjects.SCHEMA))
            .map(
                entry ->
                    entry.kind() == Entry.Kind.SCHEMA
                        ? SchemaName.of(entry)
                        : SchemaName.TEMPORARY);
    return Stream.concat(SchemaName.BUILT_IN.stream(), stored.distinct());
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
                            .filter(entry -> entry.kind() == Entry.Kind.SCHEMA)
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

  private static Stream<SchemaName> unstored() {
    return Stream.concat(SchemaName.BUILT_IN.stream(), Stream.of(SchemaName.TEMPORARY));
  }

  public Optional<String> comment(SchemaName schema) {
    return namespace
        .live(new ObjectId(schema.oid()))
        .flatMap(SchemaProperties::comment)
        .filter(comment -> !comment.isEmpty());
  }

  /** The users' tables and views, by schema and name. */
  public Stream<Relation> stored() {
    return namespace.all().stream()
        .flatMap(entry -> of(entry).stream())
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
    if (oid > PrimaryKey.OID_OFFSET) {
      return storedWithOid(oid - PrimaryKey.OID_OFFSET).flatMap(Relation::primaryKey);
    }
    return oid < ObjectId.FIRST_OF_USERS
        ? findBuiltIn(relation -> relation.oid() == oid)
        : storedWithOid(oid);
  }

  private Optional<Relation> storedWithOid(long oid) {
    return namespace.live(new ObjectId(oid)).flatMap(this::of);
  }

  public Optional<Relation> named(Name name) {
    List<SchemaName> schemas =
        names.schemasFor(name).stream().flatMap(schema -> schema(schema).stream()).toList();
    return find(schemas, name.last()).or(() -> findKey(schemas, name.last()));
  }

  public Relation require(Name name) {
    return named(name).orElseThrow(() -> Names.missing(name));
  }

  /** The relation that a text such as {@code sales."Order Lines"} names. */
  public Relation require(String name) {
    return require(new Name(Identifiers.parse(name), -1));
  }

  /** Whether its name finds it without a schema. */
  public boolean isVisible(Relation relation) {
    return named(new Name(List.of(relation.name()), -1))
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
              : namespace.find(new ObjectId(schema.oid()), name).flatMap(this::of);
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  private Optional<Relation> findKey(List<SchemaName> schemas, String name) {
    return name.endsWith(PrimaryKey.SUFFIX)
        ? find(schemas, name.substring(0, name.length() - PrimaryKey.SUFFIX.length()))
            .flatMap(Relation::primaryKey)
        : Optional.empty();
  }

  private Optional<Relation> findBuiltIn(Predicate<Relation> test) {
    return builtIn.get().stream().map(Relation.class::cast).filter(test).findAny();
  }

  private Optional<Relation> of(Entry entry) {
    return schema(entry.parent().value())
        .map(
            schema ->
                entry.kind() == Entry.Kind.TABLE
                    ? new StoredTable(schema, entry, transaction)
                    : new StoredView(schema, entry, transaction));
  }
}
