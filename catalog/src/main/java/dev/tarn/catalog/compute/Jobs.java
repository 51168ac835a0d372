package dev.tarn.catalog.compute;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Database;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.sharing.Projections;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The jobs of all nodes. A job lasts while its node renews its branch, and ends with that branch.
 */
public final class Jobs {
  /** How long a job's token outlives its node. */
  public static final Duration TERM = Duration.ofMinutes(5);

  private final Database database;
  private final Sql sql;
  private final Clock clock;

  /**
   * Who may work on which branch.
   *
   * @param kept a table that it may write although a pipeline keeps it
   */
  public record Ticket(String branch, RoleId owner, Optional<ObjectId> kept) {}

  /** The tables and views that a job has loaded, and the others that their rules have read. */
  public record Reads(Set<ObjectId> loaded, Set<ObjectId> byRules) {}

  public Jobs(Database database, Clock clock) {
    this.database = database;
    this.sql = database.reader();
    this.clock = clock;
  }

  /** For a branch that has just been made. */
  public void begin(Ticket ticket, String tokenHash) {
    sql.append(
        "jobs",
        ticket.branch(),
        tokenHash,
        ticket.owner().value(),
        ticket.kept().map(ObjectId::value).orElse(null));
  }

  /** A job whose term has run out stays ended. */
  public void renew(String branch) {
    sql.update(
        "UPDATE refs SET expires_at = ? WHERE name = ? AND expires_at > ?",
        Sql.micros(clock.instant().plus(TERM)),
        branch,
        now());
  }

  public Optional<Ticket> withToken(String hash) {
    return sql.first(
        "SELECT j.* FROM jobs j JOIN refs r ON r.name = j.branch WHERE r.expires_at > ? AND j.token_hash = ?",
        row ->
            new Ticket(
                row.getString("branch"),
                new RoleId(row.getLong("role_id")),
                Sql.optionalLong(row, "kept_table").stream().mapToObj(ObjectId::new).findAny()),
        now(),
        hash);
  }

  /** It comes before the job is given what it asked for. */
  public void noteLoad(String branch, ObjectId object, Set<ObjectId> byRules) {
    Reads known = reads(branch);
    if (!known.loaded().contains(object) || !known.byRules().containsAll(byRules)) {
      database.write(
          transaction -> {
            transaction.appendIfAbsent("job_reads", branch, object.value(), 0);
            byRules.forEach(
                other -> transaction.appendIfAbsent("job_reads", branch, other.value(), 1));
            return true;
          });
    }
  }

  public Reads reads(String branch) {
    Map<Boolean, Set<ObjectId>> found =
        sql
            .list(
                "SELECT by_rule, object_id FROM job_reads WHERE branch = ?",
                row -> Map.entry(row.getInt(1) != 0, new ObjectId(row.getLong(2))),
                branch)
            .stream()
            .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toSet())));
    return new Reads(found.getOrDefault(false, Set.of()), found.getOrDefault(true, Set.of()));
  }

  /** In the transaction that has dropped a job's branch. */
  public static void forget(Sql transaction, String branch) {
    transaction.defer("DELETE FROM jobs WHERE branch = ?", branch);
    transaction.defer("DELETE FROM job_reads WHERE branch NOT IN (SELECT branch FROM jobs)");
    Projections.withdrawOn(transaction, branch);
  }

  private long now() {
    return Sql.micros(clock.instant());
  }
}
