package dev.tarn.engine.context;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.sharing.Share;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.sharing.Received;
import dev.tarn.engine.sharing.RecipientStatements;
import dev.tarn.engine.sharing.SharedRelation;
import dev.tarn.engine.sources.RemoteNames;
import dev.tarn.table.Table;
import dev.tarn.table.TemporaryObjects;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds objects by name, along the session's search path. */
public final class Names {
  /** The most characters in the name of an object or a column. */
  public static final int MAX_LENGTH = 255;

  public static final String TEMPORARY_SCHEMA = "pg_temp";
  private static final String CATALOG_SCHEMA = "pg_catalog";

  private final Context context;
  private final Namespace namespace;

  /** What a relation's name stands for. */
  public sealed interface Found {
    /** A table or a view. */
    record Stored(Entry entry) implements Found {}

    record Fed(String schema, Feed feed) implements Found {}

    record Shared(SharedRelation relation) implements Found {}

    /** A relation that Tarn computes. */
    record Computed(String schema, SystemRelation relation) implements Found {}
  }

  /** Looks in {@code namespace}, which may be that of a past commit. */
  public Names(Context context, Namespace namespace) {
    this.context = context;
    this.namespace = namespace;
  }

  /** The schemas of the search path that exist and that the user may use, in order. */
  public List<String> searchPath() {
    return declaredPath()
        .filter(
            schema ->
                context.system().isSchema(schema)
                    || (findSchema(schema).isPresent() && !isClosed(schema))
                    || received().flatMap(all -> all.share(schema)).isPresent())
        .toList();
  }

  private Stream<String> declaredPath() {
    return context.settings().searchPath().stream()
        .flatMap(schema -> schema.equals("$user") ? ownSchemas() : Stream.of(schema));
  }

  /** A recipient's are its shares. */
  private Stream<String> ownSchemas() {
    return received()
        .map(all -> all.shares().stream().map(Share::name))
        .orElseGet(() -> ownSchema().stream());
  }

  private Optional<Received> received() {
    return context.rights().isRecipient() ? Optional.of(Received.in(context)) : Optional.empty();
  }

  /**
   * The schema of the user's name, unless a stranger owns it. A schema's owner can grant on its
   * tables, and so could read what the user has created there unawares.
   */
  private Optional<String> ownSchema() {
    Rights rights = context.rights();
    return namespace
        .find(ObjectId.ROOT, rights.user())
        .filter(
            schema -> {
              Rights owner = rights.asOwnerOf(schema);
              return owner.isSuperuser()
                  || rights.rules().groupsOf(rights.role().id()).contains(owner.role().id());
            })
        .map(Entry::name);
  }

  /** The schemas in which a name is looked for, in order. */
  public List<String> schemasFor(Name name) {
    if (name.schema().filter(this::isClosed).isPresent()) {
      throw Rights.denied("schema", name.schema().get()).at(name.position());
    }
    List<String> declared = declaredPath().toList();
    return name.schema()
        .map(List::of)
        .orElseGet(
            () ->
                Stream.concat(
                        Stream.of(TEMPORARY_SCHEMA, CATALOG_SCHEMA)
                            .filter(implied -> !declared.contains(implied)),
                        declared.stream().filter(schema -> !isClosed(schema)))
                    .toList());
  }

  /** Not even whether a name exists in a closed schema is told. */
  private boolean isClosed(String schema) {
    return !context.rights().isSuperuser()
        && findSchema(schema).filter(id -> !context.rights().mayUse(id)).isPresent();
  }

  public Optional<Found> lookUp(Name name) {
    for (String schema : schemasFor(name)) {
      Optional<Found> found =
          context.system().isSchema(schema)
              ? context
                  .system()
                  .relation(schema, name.last())
                  .map(relation -> new Found.Computed(schema, relation))
              : findSchema(schema)
                  .flatMap(id -> lookUp(schema, id, name.last()))
                  .or(
                      () ->
                          received()
                              .flatMap(all -> all.find(schema, name.last()))
                              .map(Found.Shared::new));
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  private Optional<Found> lookUp(String schema, ObjectId id, String name) {
    Optional<Found> stored = namespace.find(id, name).map(Found.Stored::new);
    return stored.isPresent() || id.equals(TemporaryObjects.SCHEMA)
        ? stored
        : context
            .system()
            .feeds()
            .find(context.rules(), id, name)
            .map(feed -> new Found.Fed(schema, feed));
  }

  /** The table or view that a statement wants to change or describe. */
  public Optional<Entry> find(Name name) {
    return lookUp(name)
        .map(
            found -> {
              if (found instanceof Found.Stored stored) {
                context.noteTarget(stored.entry());
                return stored.entry();
              } else if (found instanceof Found.Shared) {
                throw RecipientStatements.refusal();
              } else if (found instanceof Found.Fed fed) {
                throw new TarnException(
                        ErrorCode.WRONG_OBJECT_TYPE, "\"%s\" is not a table or view", name.text())
                    .withHint("It is a %s.", fed.feed().noun())
                    .at(name.position());
              }
              throw new TarnException(
                      ErrorCode.INSUFFICIENT_PRIVILEGE,
                      "permission denied: \"%s\" is a system relation",
                      name.text())
                  .at(name.position());
            });
  }

  /** As {@link #find}, for a statement that also takes the tables of other catalogs. */
  public Optional<Entry> findAnywhere(Name name) {
    if (name.catalog().isEmpty()) {
      return find(name);
    }
    Optional<Entry> remote = new RemoteNames(context).find(name);
    remote.ifPresent(context::noteTarget);
    return remote;
  }

  public Entry require(Name name) {
    return find(name).orElseThrow(() -> missing(name));
  }

  public Entry require(Name name, Entry.Kind kind) {
    return ofKind(require(name), kind);
  }

  /** The table or view whose definition a statement wants to change. */
  public Entry owned(Name name) {
    Entry entry = require(name);
    context.rights().requireOwner(entry);
    return entry;
  }

  public Table table(Name name) {
    return context.transaction().table(require(name, Entry.Kind.TABLE));
  }

  public static Entry ofKind(Entry entry, Entry.Kind kind) {
    if (entry.kind() != kind) {
      throw new TarnException(
              ErrorCode.WRONG_OBJECT_TYPE, "\"%s\" is not a %s", entry.name(), kind.noun())
          .withHint("It is a %s.", entry.kind().noun());
    }
    return entry;
  }

  public static TarnException missing(Name name) {
    return new TarnException(
            ErrorCode.UNDEFINED_TABLE, "relation \"%s\" does not exist", name.text())
        .at(name.position());
  }

  public Optional<ObjectId> findSchema(String name) {
    return name.equals(TEMPORARY_SCHEMA)
        ? Optional.of(TemporaryObjects.SCHEMA)
        : namespace.find(ObjectId.ROOT, name).map(Entry::id);
  }

  public String schemaOf(Entry entry) {
    return namespace.entry(entry.parent()).map(Entry::name).orElse(TEMPORARY_SCHEMA);
  }

  /** Throws unless the user may put objects into the schema. */
  public ObjectId requireCreatable(ObjectId schema) {
    if (schema.equals(TemporaryObjects.SCHEMA)) {
      context.rights().requireOnDatabase(Privilege.TEMPORARY);
    } else {
      context.rights().require(Privilege.CREATE, namespace.entry(schema).orElseThrow());
    }
    return schema;
  }

  /** A schema that can hold users' objects. */
  public ObjectId requireSchema(String name) {
    if (context.system().isSchema(name)) {
      throw new TarnException(
          ErrorCode.INSUFFICIENT_PRIVILEGE, "permission denied: \"%s\" is a system schema", name);
    }
    return findSchema(name)
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.UNDEFINED_SCHEMA, "schema \"%s\" does not exist", name));
  }

  /** The schema in which an object of this name would be made, if the user may make it there. */
  public ObjectId schemaForNew(Name name, boolean temporary) {
    checkNew(name.last());
    if (temporary && name.schema().filter(schema -> !schema.equals(TEMPORARY_SCHEMA)).isPresent()) {
      throw new TarnException(
              ErrorCode.INVALID_TABLE_DEFINITION,
              "cannot create temporary relation in non-temporary schema")
          .at(name.position());
    }
    return requireCreatable(
        temporary
            ? TemporaryObjects.SCHEMA
            : requireSchema(
                name.schema()
                    .or(() -> searchPath().stream().findFirst())
                    .orElseThrow(
                        () ->
                            new TarnException(
                                    ErrorCode.UNDEFINED_SCHEMA,
                                    "no schema has been selected to create in")
                                .at(name.position()))));
  }

  /** Throws if a table, view or feed has this name. */
  public void requireFree(ObjectId schema, String name) {
    if (lookUp("", schema, name).isPresent()) {
      throw taken(name);
    }
  }

  public static TarnException taken(String name) {
    return new TarnException(ErrorCode.DUPLICATE_TABLE, "relation \"%s\" already exists", name);
  }

  /** Refuses a name that is too long, where PostgreSQL would cut it. */
  public static String checkNew(String name) {
    if (name.codePointCount(0, name.length()) > MAX_LENGTH) {
      throw new TarnException(
          ErrorCode.NAME_TOO_LONG,
          "the name \"%.40s…\" is longer than the limit of %d characters",
          name,
          MAX_LENGTH);
    }
    return name;
  }
}
