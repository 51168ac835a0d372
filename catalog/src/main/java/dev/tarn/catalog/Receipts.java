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

  /** A request's id, and a digest of what was asked, which a repeat must match. */
  public record Key(String id, String request) {}

  /** How a request ended: with this reply, and in a commit if it made one. */
  public record Receipt(Key key, Optional<CommitId> commit, int status, String reply) {}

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
              commit.stream().mapToObj(CommitId::new).findFirst(),
              row.getInt("status"),
              row.getString("reply"));
        },
        id);
  }

  /** Makes a commit the ending of a request. It is rejected if the request has ended already. */
  public Attachment ofCommit(Key key, int status, String reply) {
    return new Attachment() {
      @Override
      public Optional<Claim> claim() {
        return Optional.of(
            new Claim(
                "receipts",
                key.id(),
                () ->
                    new Conflict.Aborted(
                        new TarnException(
                            ErrorCode.WRONG_STATE, "the request has already been answered"))));
      }

      @Override
      public void write(Sql transaction, CommitId commit) {
        transaction.append(
            "receipts",
            key.id(),
            key.request(),
            commit.value(),
            status,
            reply,
            Sql.micros(clock.instant()));
        sweep(transaction);
      }
    };
  }

  /** Makes a reply the ending of a request, unless it has one. Returns the ending that stands. */
  public Receipt answer(Key key, int status, String reply) {
    sql.update(
        "INSERT INTO receipts (id, request, status, reply, created_at) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        key.id(),
        key.request(),
        status,
        reply,
        Sql.micros(clock.instant()));
    sweep(sql);
    return find(key.id()).orElseThrow();
  }

  public void forget(String id) {
    sql.update("DELETE FROM receipts WHERE id = ?", id);
  }

  private void sweep(Sql on) {
    if (ThreadLocalRandom.current().nextInt(WRITES_PER_SWEEP) == 0) {
      on.defer(
          "DELETE FROM receipts WHERE created_at < ?", Sql.micros(clock.instant().minus(KEPT)));
    }
  }
}
