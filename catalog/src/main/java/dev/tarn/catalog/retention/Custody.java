package dev.tarn.catalog.retention;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Sql;
import java.util.Optional;

/**
 * An exception to the rule that clean-up touches exactly the folders that Tarn made.
 *
 * @param givenAt for a folder that a superuser chose for a table, where the warehouse was then;
 *     absent for one that has left the lake with its table
 */
public record Custody(String folder, Optional<String> givenAt) implements Attachment {

  /** A folder that has left stays out, since another catalog may go on using it. */
  @Override
  public void write(Sql sql, CommitId commit) {
    sql.defer(
        "INSERT INTO folders VALUES (?, ?) ON CONFLICT (location) DO UPDATE SET given_at = excluded.given_at WHERE folders.given_at IS NOT NULL",
        folder,
        givenAt.orElse(null));
  }

  /** Gives Tarn a folder on a superuser's word, even one that had left. */
  public Attachment regardless() {
    return (sql, commit) ->
        sql.defer(
            "INSERT INTO folders VALUES (?, ?) ON CONFLICT (location) DO UPDATE SET given_at = excluded.given_at",
            folder,
            givenAt.orElse(null));
  }
}
