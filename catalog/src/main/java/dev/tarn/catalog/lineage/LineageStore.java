package dev.tarn.catalog.lineage;

import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** The lineage in the metadata database, and those in this process who want to hear of more. */
public final class LineageStore {
  private final Database database;
  private final List<Consumer<Committed>> listeners = new CopyOnWriteArrayList<>();

  /** An edge, with the last write that made it. */
  public record Recorded(
      ObjectId target,
      String generation,
      Edge edge,
      String origin,
      Optional<String> job,
      Instant time) {}

  /** The lineage of a commit that has landed. */
  public record Committed(
      CommitId commit, String branch, Instant time, List<Derivation> derivations) {}

  public LineageStore(Database database) {
    this.database = database;
  }

  /** The edges of every generation of every target, dropped ones included. */
  public List<Recorded> all() {
    return database
        .reader()
        .list(
            "SELECT * FROM lineage ORDER BY target_id, generation, target_field, source_id, source_field",
            row ->
                new Recorded(
                    new ObjectId(row.getLong("target_id")),
                    row.getString("generation"),
                    new Edge(
                        row.getInt("target_field"),
                        new ObjectId(row.getLong("source_id")),
                        row.getInt("source_field")),
                    row.getString("origin"),
                    Optional.ofNullable(row.getString("job")),
                    Sql.instant(row.getLong("recorded_at"))));
  }

  /** Writes lineage that goes with no commit. */
  public void record(LineageWriter lineage) {
    database.write(
        transaction -> {
          lineage.write(transaction);
          return true;
        });
  }

  /** The listener runs on the committer's thread, so it must neither wait nor throw. */
  public void listen(Consumer<Committed> listener) {
    listeners.add(listener);
  }

  public void stopListening(Consumer<Committed> listener) {
    listeners.remove(listener);
  }

  public void announce(Committed lineage) {
    listeners.forEach(listener -> listener.accept(lineage));
  }
}
