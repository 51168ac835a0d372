package dev.tarn.catalog;

import static java.util.stream.Collectors.toMap;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Named claims to background work, which lapse unless they are renewed. Time only decides when
 * another may take over. Safety comes from the fence, which a commit checks under the lake's lock.
 */
public final class Leases {
  private final Database database;
  private final Clock clock;

  /** One holding of a name. A later holding of any name has a greater fence. */
  public record Lease(String name, long fence) implements Attachment {
    @Override
    public Optional<Conflict> check(Sql sql) {
      return isHeld(sql) ? Optional.empty() : Optional.of(new Conflict.Aborted(lost()));
    }

    /** Whether nobody has taken it over, and it has not been released. */
    public boolean isHeld(Sql sql) {
      return sql.number("SELECT count(*) FROM leases WHERE name = ? AND fence = ?", name, fence)
          > 0;
    }

    public TarnException lost() {
      return new TarnException(
          ErrorCode.OBJECT_IN_USE, "another has taken over the lease \"%s\"", name);
    }

    @Override
    public void write(Sql sql, CommitId commit) {
      // A fence only guards the commit.
    }
  }

  Leases(Database database, Clock clock) {
    this.database = database;
    this.clock = clock;
  }

  /** Takes a name, unless its holder's term still runs. */
  public Optional<Lease> acquire(String name, String holder, Duration term) {
    // Nodes that wait for their turn ask often, and a read takes no lock.
    return isTaken(database.reader(), name)
        ? Optional.empty()
        : database.write(
            sql ->
                isTaken(sql, name) ? Optional.empty() : Optional.of(take(sql, name, holder, term)));
  }

  /** Takes a name from whoever has it, whose commits fail from now on. */
  public Lease seize(String name, String holder, Duration term) {
    return database.write(sql -> take(sql, name, holder, term));
  }

  /** Begins a new term, also after the last has lapsed. Returns false if another has taken over. */
  public boolean renew(Lease lease, Duration term) {
    return database
            .reader()
            .update(
                "UPDATE leases SET expires_at = ? WHERE name = ? AND fence = ?",
                Sql.micros(clock.instant().plus(term)),
                lease.name(),
                lease.fence())
        == 1;
  }

  /** Begins a new term for all of a holder's names that begin so, and returns those leases. */
  public Set<Lease> renewAll(String prefix, String holder, Duration term) {
    return database.write(
        sql ->
            Set.copyOf(
                sql.list(
                    "UPDATE leases SET expires_at = ? WHERE holder = ? AND name LIKE ? RETURNING name, fence",
                    row -> new Lease(row.getString(1), row.getLong(2)),
                    Sql.micros(clock.instant().plus(term)),
                    holder,
                    prefix + "%")));
  }

  /** Who holds each name that begins so, and whose term still runs. */
  public Map<String, String> holders(String prefix) {
    return database
        .reader()
        .list(
            "SELECT name, holder FROM leases WHERE name LIKE ? AND expires_at > ?",
            row -> Map.entry(row.getString(1), row.getString(2)),
            prefix + "%",
            Sql.micros(clock.instant()))
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  public boolean isHeld(Lease lease) {
    return lease.isHeld(database.reader());
  }

  public void release(Lease lease) {
    release(database.reader(), lease);
  }

  /** Returns false if it was lost before. */
  static boolean release(Sql sql, Lease lease) {
    return sql.update(
            "DELETE FROM leases WHERE name = ? AND fence = ?", lease.name(), lease.fence())
        == 1;
  }

  private boolean isTaken(Sql sql, String name) {
    return sql.number(
            "SELECT count(*) FROM leases WHERE name = ? AND expires_at > ?",
            name,
            Sql.micros(clock.instant()))
        > 0;
  }

  private Lease take(Sql sql, String name, String holder, Duration term) {
    long fence =
        sql.number("UPDATE upkeep_counter SET last_fence = last_fence + 1 RETURNING last_fence");
    sql.defer(
        "INSERT INTO leases VALUES (?, ?, ?, ?) ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, fence = excluded.fence, expires_at = excluded.expires_at",
        name,
        holder,
        fence,
        Sql.micros(clock.instant().plus(term)));
    return new Lease(name, fence);
  }
}
