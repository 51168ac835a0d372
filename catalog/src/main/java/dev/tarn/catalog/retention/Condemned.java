package dev.tarn.catalog.retention;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Conflict;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.Sql;
import dev.tarn.common.TarnException;
import java.time.Clock;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The files that clean-up has decided to delete, and the check that keeps commits off them. */
public final class Condemned {
  private static final int BATCH = Deletions.BATCH / 2;

  private final Database database;
  private final Readers readers;
  private final Clock clock;

  /**
   * A file.
   *
   * @param id what all spellings of its location share
   */
  public record File(String id, String location, long bytes) {}

  Condemned(Database database, Readers readers, Clock clock) {
    this.database = database;
    this.readers = readers;
    this.clock = clock;
  }

  /**
   * Some of the files whose condemnation is final and that may still be there, in order of their
   * ids.
   */
  public List<File> due(String afterId) {
    return database
        .reader()
        .list(
            "SELECT * FROM condemned WHERE state = 'FINAL' AND id > ? ORDER BY id LIMIT " + BATCH,
            row -> new File(row.getString("id"), row.getString("location"), row.getLong("bytes")),
            afterId);
  }

  /**
   * Notes that files from {@link #due} are gone. Their rows stay for writers who saw them before.
   */
  public void deleted(List<File> files) {
    if (!files.isEmpty()) {
      database.write(
          sql ->
              sql.update(
                  "UPDATE condemned SET state = 'DELETED', deleted_at = ? WHERE state = 'FINAL' AND id IN "
                      + Deletions.marks(files.size()),
                  Stream.concat(
                          Stream.of(Moment.tick(sql, clock.instant())),
                          files.stream().map(File::id))
                      .toArray()));
    }
  }

  /** A partition's folder has a value in its name. The ids still keep commits off the files. */
  public void forgetLocationsOfDeleted() {
    database.reader().update("UPDATE condemned SET location = id WHERE state = 'DELETED'");
  }

  /** Whether the file is condemned, or was deleted lately. */
  public boolean has(String id) {
    return database.reader().number("SELECT count(*) FROM condemned WHERE id = ?", id) > 0;
  }

  /**
   * Has a commit rejected if one of its new files is condemned. Its writer must have made them, or
   * seen them in storage, during a {@link Reading} that is still open.
   *
   * @param refusal gets the location of the file
   */
  public Attachment guarding(Collection<String> ids, Function<String, TarnException> refusal) {
    List<String> all = List.copyOf(ids);
    Optional<String> lease = readers.id();
    return new Attachment() {
      @Override
      public Optional<Conflict> check(Sql sql) {
        for (List<String> batch : Deletions.inBatches(all, BATCH)) {
          // The row of a deleted file outlasts only the leases that stand.
          Optional<String> found =
              sql.first(
                  "SELECT location FROM condemned WHERE id IN "
                      + Deletions.marks(batch.size())
                      + (lease.isEmpty()
                          ? ""
                          : " UNION ALL SELECT '' WHERE NOT EXISTS (SELECT 1 FROM readers WHERE id = ?)"),
                  row -> row.getString(1),
                  Stream.concat(batch.stream(), lease.stream()).toArray());
          if (found.isPresent()) {
            return Optional.of(
                new Conflict.Aborted(
                    found.get().isEmpty()
                        ? readers.noteLapse(lease.orElseThrow())
                        : refusal.apply(found.get())));
          }
        }
        return Optional.empty();
      }

      @Override
      public void write(Sql sql, CommitId commit) {}
    };
  }
}
