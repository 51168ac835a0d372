package dev.tarn.catalog.access;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.Sql;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * Something that has an owner and grants. No name is part of it that could come to mean another.
 */
public record Securable(Kind kind, String identity) {
  public static final Securable DATABASE = new Securable(Kind.DATABASE, "");

  /** What a securable is. */
  public enum Kind {
    DATABASE,
    SCHEMA,
    TABLE,
    VIEW,
    BRANCH,
    TAG,
    /** Its name is its identity, so whatever makes, renames or drops one rewrites its grants. */
    LOCATION,
    /** A cluster. Its name is its identity, as a location's is. */
    COMPUTE,
    /** Another database. */
    CATALOG,
    /** It has an owner, and no grants. */
    PIPELINE;

    public String noun() {
      return name().toLowerCase(Locale.ROOT);
    }

    /** What GRANT ALL gives, and what an owner begins with. */
    public Set<Privilege> all() {
      return switch (this) {
        case DATABASE -> EnumSet.of(Privilege.CREATE, Privilege.TEMPORARY, Privilege.CONNECT);
        case SCHEMA -> EnumSet.of(Privilege.USAGE, Privilege.CREATE);
        case TABLE, VIEW -> EnumSet.range(Privilege.INSERT, Privilege.TRIGGER);
        case BRANCH -> EnumSet.of(Privilege.USAGE, Privilege.WRITE);
        case TAG -> EnumSet.of(Privilege.USAGE);
        case LOCATION -> EnumSet.of(Privilege.READ, Privilege.WRITE);
        case COMPUTE, CATALOG, PIPELINE -> EnumSet.of(Privilege.USAGE);
      };
    }

    /** All that can be granted on it. */
    public Set<Privilege> grantable() {
      Set<Privilege> privileges = EnumSet.copyOf(all());
      privileges.addAll(this == SCHEMA || this == CATALOG ? Privilege.ON_ROWS : Set.of());
      privileges.addAll(this == CATALOG ? Set.of(Privilege.CREATE) : Set.of());
      return privileges;
    }

    /** What everyone has until it is revoked. */
    Set<Privilege> open() {
      return switch (this) {
        case DATABASE -> EnumSet.of(Privilege.TEMPORARY, Privilege.CONNECT);
        case SCHEMA, TABLE, VIEW, LOCATION, COMPUTE, CATALOG, PIPELINE -> Set.of();
        case BRANCH, TAG -> all();
      };
    }
  }

  public static Securable of(Entry entry) {
    return new Securable(Kind.valueOf(entry.kind().name()), Long.toString(entry.id().value()));
  }

  public static Securable schema(ObjectId schema) {
    return new Securable(Kind.SCHEMA, Long.toString(schema.value()));
  }

  public static Securable catalog(ObjectId catalog) {
    return new Securable(Kind.CATALOG, Long.toString(catalog.value()));
  }

  public static Securable of(BranchId branch) {
    return new Securable(Kind.BRANCH, Long.toString(branch.value()));
  }

  /** A tag has no number, but is never renamed, and a later one of its name has another time. */
  public static Securable of(Ref ref) {
    return ref.branch()
        .map(Securable::of)
        .orElseGet(() -> new Securable(Kind.TAG, Sql.micros(ref.createdAt()) + "/" + ref.name()));
  }

  /** The schema, table or view that it is, if it is one. */
  public Optional<ObjectId> object() {
    return switch (kind) {
      case SCHEMA, TABLE, VIEW -> Optional.of(new ObjectId(Long.parseLong(identity)));
      case DATABASE, BRANCH, TAG, LOCATION, COMPUTE, CATALOG, PIPELINE -> Optional.empty();
    };
  }

  String key() {
    return kind.name() + "/" + identity;
  }

  static Securable ofKey(String key) {
    int slash = key.indexOf('/');
    return new Securable(Kind.valueOf(key.substring(0, slash)), key.substring(slash + 1));
  }
}
