package dev.tarn.catalog.retention;

import dev.tarn.catalog.Database;
import dev.tarn.catalog.Sql;
import dev.tarn.common.Cancellation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * One run's transactions on horizons and condemned files. The first makes it the latest run, and
 * each later one goes ahead only while it still is. A run that was overtaken starts again.
 */
public final class Trial {
  private final Database database;

  private final Roots roots;
  private final Reading reading;
  private final Cancellation cancellation;
  private long run;

  /** The lake has changed so that the run's findings may no longer hold. Nothing is lost. */
  public static final class Overtaken extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  Trial(Database database, Roots roots, Reading reading, Cancellation cancellation) {
    this.database = database;
    this.roots = roots;
    this.reading = reading;
    this.cancellation = cancellation;
    this.run = roots.run();
  }

  /**
   * Advances horizons and condemns files, in one transaction unless there are very many. From then
   * on no reader or ref can name what has expired, and no commit a condemned file.
   */
  public void condemn(List<Horizon.Row> horizons, List<Condemned.File> files) {
    List<Consumer<Sql>> writes = new ArrayList<>();
    // An earlier run may have condemned what a commit had just put to use, and not got to pardon
    // it.
    database
        .reader()
        .list("SELECT id FROM condemned WHERE state = 'CONDEMNED'", row -> row.getString(1))
        .forEach(
            id ->
                writes.add(
                    sql ->
                        sql.defer(
                            "DELETE FROM condemned WHERE id = ? AND state = 'CONDEMNED'", id)));
    horizons.forEach(horizon -> writes.add(horizon::write));
    int lastHorizon = writes.size();
    for (Condemned.File file : files) {
      writes.add(
          sql ->
              sql.appendOr(
                  "ON CONFLICT (id) DO UPDATE SET state = 'CONDEMNED', location = excluded.location, bytes = excluded.bytes WHERE condemned.state = 'DELETED'",
                  "condemned",
                  file.id(),
                  file.location(),
                  file.bytes(),
                  "CONDEMNED",
                  null));
    }
    int done = 0;
    for (List<Consumer<Sql>> batch : Deletions.inBatches(writes, Deletions.BATCH)) {
      boolean advances = !horizons.isEmpty() && done < lastHorizon;
      fenced(
          sql -> {
            if (advances && !roots.stillAllow(sql, horizons)) {
              throw new Overtaken();
            }
            batch.forEach(write -> write.accept(sql));
          });
      done += batch.size();
    }
  }

  /** Lifts the condemnation of files that a commit had put to use before it. */
  public void pardon(List<Condemned.File> files) {
    each(files, "DELETE FROM condemned");
  }

  /** Makes the condemnation final, so that any run may delete the files. */
  public void confirm(List<Condemned.File> files) {
    each(files, "UPDATE condemned SET state = 'FINAL'");
  }

  private void each(List<Condemned.File> files, String action) {
    for (List<Condemned.File> batch : Deletions.inBatches(files, Deletions.BATCH / 2)) {
      fenced(
          sql ->
              sql.defer(
                  action + " WHERE state = 'CONDEMNED' AND id IN " + Deletions.marks(batch.size()),
                  batch.stream().map(Condemned.File::id).toArray()));
    }
  }

  private void fenced(Consumer<Sql> work) {
    cancellation.check();
    long own = roots.run() + 1;
    database.write(
        sql -> {
          if (!reading.lease().stands(sql)) {
            throw Readers.lapsed();
          } else if (sql.update(
                  "UPDATE retention SET latest_run = ? WHERE latest_run = ?", own, run)
              == 0) {
            throw new Overtaken();
          }
          work.accept(sql);
          return own;
        });
    run = own;
  }
}
