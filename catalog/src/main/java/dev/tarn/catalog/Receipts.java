package dev.tarn.catalog;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;

/** How requests that carried an idempotency key ended, so that a repeat gets the same answer. */
public final class Receipts {
  /** For how long a key is remembered, at the least. */
  public static final Duration LIFETIME = Duration.ofHours(1);

  // A request that began within the lifetime may arrive late, and nodes' clocks differ.
  private static final Duration KEPT = LIFETIME.multipliedBy(2);
  private static final int WRITES_PER_SWEEP = 64;

  private final Sql sql;
  private final Clock clock;

  /**
   * @param request a digest of what was asked, which a repeat must match
   */
  public record Key(String id, String request) {}

  /** How a request ended. */
  public sealed interface Ending {
    /** It was applied. */
    record Committed(CommitId commit) implements Ending {}

    /** It was answered without a commit. */
    record Answered(int status, String body) implements Ending {}
  }

  /** A request that has ended. */
  public record Receipt(Key key, Ending ending) {}

  Receipts(Sql sql, Clock clock) {
    this.sql = sql;
    this.clock = clock;
  }

  public Optional<Receipt> find(String id) {
    return sql.first(
        "SELECT request, commit_id, status, reply FROM receipts WHERE id = ?",
        row -> {
          OptionalLong commit = Sql.optionalLong(row, "commit_id");
          return new Receipt(
              new Key(id, row.getString("request")),
              commit.isPresent()
                  ? new Ending.Committed(new CommitId(commit.getAsLong()))
                  : new Ending.Answered(row.getInt("status"), row.getString("reply")));
        },
        id);
  }

  /** Makes a commit the ending of a request. It is rejected if the request has ended already. */
  public Attachment ofCommit(Key key) {
    return new Attachment() {
      @Override
      public Optional<Conflict> check(Sql transaction) {
        return transaction.first(
            "SELECT 1 FROM receipts WHERE id = ?",
            row ->
                new Conflict.Aborted(
                    new TarnException(
                        ErrorCode.WRONG_STATE, "the request has already been answered")),
            key.id());
      }

      @Override
      public void write(Sql transaction, CommitId commit) {
        transaction.update(
            "INSERT INTO receipts (id, request, commit_id, created_at) VALUES (?, ?, ?, ?)",
            key.id(),
            key.request(),
            commit.value(),
            Sql.micros(clock.instant()));
        sweep(transaction);
      }
    };
  }

  /** Makes a reply the ending of a request, unless it has one. Returns the ending that stands. */
  public Receipt answer(Key key, Ending.Answered reply) {
    sql.update(
        "INSERT INTO receipts (id, request, status, reply, created_at) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        key.id(),
        key.request(),
        reply.status(),
        reply.body(),
        Sql.micros(clock.instant()));
    sweep(sql);
    return find(key.id()).orElseThrow();
  }

  private void sweep(Sql on) {
    if (ThreadLocalRandom.current().nextInt(WRITES_PER_SWEEP) == 0) {
      on.update(
          "DELETE FROM receipts WHERE created_at < ?", Sql.micros(clock.instant().minus(KEPT)));
    }
  }
}
