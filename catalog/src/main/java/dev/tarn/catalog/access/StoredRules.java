package dev.tarn.catalog.access;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Sql;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The committed rules of one version, read as they are asked for and then kept. That a role, an
 * object or a token is absent is never kept, so a new object or token needs no new version.
 */
final class StoredRules {
  private static final int MOST_KEPT = 250_000;

  /** A database that was put back from a copy can reach the same number by other changes. */
  record Version(long number, long epoch) {}

  private final Version version;
  private final Sql sql;
  private @Nullable List<Acl> explicitOnRefs;
  private volatile @Nullable Set<BranchId> protectedBranches;
  private volatile boolean overtaken;
  private final Map<RoleId, Role> roles = new ConcurrentHashMap<>();
  private final Map<String, Role> rolesByName = new ConcurrentHashMap<>();
  private final Map<Securable, Acl> acls = new ConcurrentHashMap<>();
  private final Map<String, StoredToken> tokens = new ConcurrentHashMap<>();

  private final Map<Page<?, ?>, Optional<?>> pages = new ConcurrentHashMap<>();

  /** Of no version, so for one use. */
  StoredRules(Sql sql) {
    this(sql, new Version(0, 0));
  }

  StoredRules(Sql sql, Version version) {
    this.sql = sql;
    this.version = version;
  }

  /** Makes every process forget what it has kept, once this transaction commits. */
  static void outdate(Sql sql) {
    sql.defer("UPDATE rules SET version = version + 1");
  }

  Version version() {
    return version;
  }

  boolean isOf(Version other) {
    return version.equals(other);
  }

  Sql sql() {
    return sql;
  }

  Optional<Role> role(RoleId id) {
    return kept(roles, id, new RoleRows(sql)::withId);
  }

  Optional<Role> role(String name) {
    return kept(rolesByName, name, new RoleRows(sql)::named);
  }

  Optional<Acl> acl(Securable on) {
    return kept(acls, on, new AclRows(sql)::find);
  }

  Optional<StoredToken> token(String hash) {
    return kept(tokens, hash, new TokenRows(sql)::withHash);
  }

  <T> Optional<T> page(Page<?, T> page) {
    return page.typed(kept(pages, page, unused -> Optional.of(read(page))).orElseThrow());
  }

  private Optional<?> read(Page<?, ?> page) {
    Optional<?> rule = page.read(sql);
    if (version.number() != 0 && sql.number("SELECT version FROM rules") != version.number()) {
      overtaken = true;
    }
    return rule;
  }

  boolean isOvertaken() {
    return overtaken;
  }

  synchronized List<Acl> explicitOnRefs() {
    if (explicitOnRefs == null) {
      explicitOnRefs = new AclRows(sql).explicitOnRefs();
    }
    return explicitOnRefs;
  }

  Set<BranchId> protectedBranches() {
    Set<BranchId> known = protectedBranches;
    if (known == null) {
      known =
          Set.copyOf(
              sql.list(
                  "SELECT branch_id FROM refs WHERE protected = 1",
                  row -> new BranchId(row.getLong(1))));
      protectedBranches = known;
    }
    return known;
  }

  void fetch(Stream<Securable> securables) {
    makeRoom(acls);
    new AclRows(sql)
        .findAll(securables.filter(on -> !acls.containsKey(on)).distinct().toList())
        .forEach(acl -> acls.putIfAbsent(acl.on(), acl));
  }

  private static <K, V> Optional<V> kept(Map<K, V> cache, K key, Function<K, Optional<V>> read) {
    V known = cache.get(key);
    if (known != null) {
      return Optional.of(known);
    }
    makeRoom(cache);
    Optional<V> found = read.apply(key);
    found.ifPresent(value -> cache.putIfAbsent(key, value));
    return found;
  }

  private static void makeRoom(Map<?, ?> cache) {
    if (cache.size() > MOST_KEPT) {
      cache.clear();
    }
  }
}
