package dev.tarn.catalog.access;

import dev.tarn.catalog.Database;
import dev.tarn.catalog.Sql;
import dev.tarn.common.TarnException;
import java.security.SecureRandom;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/**
 * The rules in the metadata database. Every process keeps what it has read of them, and finds out
 * with one small query whether that still holds.
 */
public final class AccessStore {
  private static final int SECRET_BYTES = 32;

  private final Database database;
  private final Sql sql;
  private final AtomicReference<StoredRules> kept;

  public AccessStore(Database database) {
    this.database = database;
    this.sql = database.reader();
    this.kept = new AtomicReference<>(new StoredRules(sql));
  }

  /** The rules, with every change that any process has acknowledged so far. */
  public Rules current() {
    return ofVersion(version());
  }

  /** It rises with every change of a rule that was there before, and with every one of a book. */
  public long version() {
    return sql.number("SELECT version FROM rules");
  }

  /** As {@link #current}, for a caller who has just read their version. */
  public Rules ofVersion(long number) {
    StoredRules.Version version = new StoredRules.Version(number, database.epoch());
    return new Rules(
        kept.updateAndGet(old -> old.isOf(version) ? old : new StoredRules(sql, version)),
        RuleEdits.NONE);
  }

  /** Reads a role from the database, which takes as long whether or not there is one. */
  public Optional<Role> read(String name) {
    return new RoleRows(sql).named(name);
  }

  /** Writes edits that go with no commit, all or none. A lost race is a serialization failure. */
  public void apply(RuleEdits edits) {
    apply(edits, transaction -> {});
  }

  /** As {@link #apply(RuleEdits)}, and writes their record in the same transaction. */
  public void apply(RuleEdits edits, Consumer<Sql> record) {
    RuleWriter writer = new RuleWriter(edits);
    database.write(
        transaction -> {
          Optional<TarnException> objection = writer.objection(transaction);
          if (objection.isPresent()) {
            throw objection.get();
          }
          writer.write(transaction);
          record.accept(transaction);
          return true;
        });
  }

  /**
   * Stores a token, unless what it was given for has ended meanwhile.
   *
   * @param user as they were when they proved who they are
   * @param parent the token that it was exchanged for
   */
  public boolean issue(StoredToken token, Role user, Optional<StoredToken> parent) {
    return database.write(
        transaction -> {
          TokenRows tokens = new TokenRows(transaction);
          boolean stands =
              new RoleRows(transaction)
                      .withId(user.id())
                      .filter(
                          now ->
                              now.is(Role.Attribute.LOGIN)
                                  && now.passwordVerifier().equals(user.passwordVerifier()))
                      .isPresent()
                  && parent.map(first -> tokens.withId(first.id()).isPresent()).orElse(true)
                  && !tokens.outlastsFamily(token);
          if (stands) {
            tokens.insert(token);
          }
          return stands;
        });
  }

  /** Random bytes that all nodes share, from which they make the same salt for an unknown user. */
  public byte[] decoySecret() {
    String select = "SELECT decoy_secret FROM rules WHERE decoy_secret IS NOT NULL";
    return sql.first(select, row -> row.getBytes(1))
        .orElseGet(
            () -> {
              byte[] secret = new byte[SECRET_BYTES];
              new SecureRandom().nextBytes(secret);
              sql.update(
                  "UPDATE rules SET decoy_secret = ? WHERE decoy_secret IS NULL", (Object) secret);
              return sql.first(select, row -> row.getBytes(1)).orElseThrow();
            });
  }
}
