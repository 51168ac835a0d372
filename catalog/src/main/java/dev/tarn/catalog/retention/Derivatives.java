package dev.tarn.catalog.retention;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.Conflict;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.purge.Erasures;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Metadata files that were made from a version of a table without a commit, such as for an engine
 * that loads a tag. Each lives, with all that it reaches, for as long as its version does.
 */
public final class Derivatives {
  private final Database database;

  /** The metadata file at {@code location} was made from the one at {@code version}. */
  public record Derivative(ObjectId object, String version, String location) {}

  public Derivatives(Database database) {
    this.database = database;
  }

  public Optional<String> find(Entry table, String purpose) {
    return find(database.reader(), table, purpose);
  }

  private static Optional<String> find(Sql sql, Entry table, String purpose) {
    return sql.first(
        "SELECT location FROM derivatives WHERE object_id = ? AND version = ? AND purpose = ?",
        row -> row.getString(1),
        table.id().value(),
        table.version(),
        purpose);
  }

  /**
   * Records a file that is durable in storage, unless there is one for this purpose already.
   *
   * @param documents the new metadata files, of which the catalog keeps copies
   * @param guard is checked as by a commit
   * @return the location that stands
   */
  public String add(
      Entry table,
      String purpose,
      String location,
      Map<String, byte[]> documents,
      Attachment guard) {
    return database.write(
        sql -> {
          Optional<String> earlier = find(sql, table, purpose);
          if (earlier.isPresent()) {
            return earlier.get();
          } else if (sql.number(
                  "SELECT count(*) FROM purge_files WHERE role = 'DOOMED' AND location = ?",
                  table.version())
              > 0) {
            throw Erasures.overtook();
          } else if (guard.check(sql).orElse(null) instanceof Conflict.Aborted refusal) {
            throw refusal.cause();
          }
          sql.append("derivatives", table.id().value(), table.version(), purpose, location);
          documents.forEach((path, content) -> sql.appendIfAbsent("documents", path, content));
          return location;
        });
  }

  public List<Derivative> all() {
    return database
        .reader()
        .list(
            "SELECT object_id, version, location FROM derivatives",
            row ->
                new Derivative(new ObjectId(row.getLong(1)), row.getString(2), row.getString(3)));
  }
}
