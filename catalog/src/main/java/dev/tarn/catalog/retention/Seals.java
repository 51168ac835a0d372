package dev.tarn.catalog.retention;

import dev.tarn.catalog.Database;
import java.util.Optional;
import java.util.UUID;

/**
 * Random words that runs of clean-up leave in the warehouse. One that this database does not know
 * was left by a copy of it, whose files would all look like orphans here.
 */
public final class Seals {
  /** A slow run may put its seal over those of later ones. */
  private static final int KEPT = 1_000;

  private final Database database;

  Seals(Database database) {
    this.database = database;
  }

  public boolean knows(String seal) {
    return database.reader().number("SELECT count(*) FROM seals WHERE id = ?", seal) > 0;
  }

  /** Makes a new one. The one that the warehouse has stays known, since its replacing may fail. */
  public String next(Optional<String> standing) {
    String seal = UUID.randomUUID().toString();
    return database.write(
        sql -> {
          long number = sql.number("SELECT coalesce(max(number), 0) + 1 FROM seals");
          sql.defer(
              "DELETE FROM seals WHERE number <= ? AND id <> ?",
              number - KEPT,
              standing.orElse(""));
          sql.append("seals", seal, number);
          return seal;
        });
  }
}
