package dev.tarn.catalog.access;

import dev.tarn.catalog.Database;
import dev.tarn.catalog.Sql;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Keeps the lake's one data key, which it never sees in the clear. */
public record DataKeyStore(Database database) {
  /**
   * The data key as it is stored.
   *
   * @param fingerprint of the master key that opens it
   */
  public record Wrapped(String fingerprint, String ciphertext) {}

  public Optional<Wrapped> find() {
    return find(database.reader());
  }

  /** The maker runs under the lake's write lock, and only while there is no key. */
  public Wrapped findOrMake(Supplier<Wrapped> maker) {
    return find()
        .orElseGet(
            () -> database.write(sql -> find(sql).orElseGet(() -> insert(sql, maker.get()))));
  }

  /** Runs under the lake's write lock, and stores what it returns. Absent while there is no key. */
  public Optional<Wrapped> update(UnaryOperator<Wrapped> change) {
    return database.write(
        sql ->
            find(sql)
                .map(change)
                .map(
                    key -> {
                      sql.defer(
                          "UPDATE data_key SET fingerprint = ?, wrapped = ?",
                          key.fingerprint(),
                          key.ciphertext());
                      return key;
                    }));
  }

  private static Wrapped insert(Sql sql, Wrapped key) {
    sql.append("data_key", 1, key.fingerprint(), key.ciphertext());
    return key;
  }

  private static Optional<Wrapped> find(Sql sql) {
    return sql.first(
        "SELECT fingerprint, wrapped FROM data_key",
        row -> new Wrapped(row.getString(1), row.getString(2)));
  }
}
