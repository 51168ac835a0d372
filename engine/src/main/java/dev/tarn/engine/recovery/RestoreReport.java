package dev.tarn.engine.recovery;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.Cancellation;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Client;
import dev.tarn.engine.Extension;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.engine.Statement;
import dev.tarn.engine.Unattended;
import dev.tarn.engine.access.Door;
import dev.tarn.table.backup.NewerFiles;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/**
 * What a restore has done, and what it has found in the warehouse.
 *
 * @param backup absent if the tables were rebuilt without one
 * @param replaced where the SQLite database that was there is now
 */
public record RestoreReport(
    Optional<From> backup, String database, Optional<Path> replaced, List<AdoptTables.Line> newer) {
  private static final int TABLES_PER_COMMIT = 500;

  /** The backup that was restored. */
  public record From(String id, long commit, Instant time) {}

  /**
   * Restores, and looks for newer tables. They are adopted if that is asked for, or if there is no
   * backup.
   */
  public static RestoreReport of(
      LakeOptions options, RestoreOptions asked, boolean adopts, Extension... extensions) {
    Restore.Outcome outcome = Restore.run(options, asked);
    List<AdoptTables.Line> lines = new ArrayList<>();
    try (Lake lake = Lake.open(options, extensions);
        Session session =
            lake.connect(
                Lake.SUPERUSER,
                Lake.DATABASE,
                Map.of(),
                new Unattended(Door.LOCAL, Client.localAccount()))) {
      List<NewerFiles.Found> newer =
          AdoptTables.newer(lake.resources().warehouse(), new Cancellation());
      boolean changes = adopts || outcome.backup().isEmpty();
      Statement label = Statement.split(changes ? "ADOPT TABLES" : "ADOPT TABLES DRY RUN").get(0);
      for (int from = 0; from < newer.size(); from += TABLES_PER_COMMIT) {
        List<NewerFiles.Found> some =
            newer.subList(from, Math.min(newer.size(), from + TABLES_PER_COMMIT));
        AtomicReference<List<AdoptTables.Line>> taken = new AtomicReference<>(List.of());
        Result unused =
            session.perform(
                label,
                context -> {
                  taken.set(new AdoptTables(context, List.of(), changes).take(some));
                  return Result.done("ADOPT TABLES");
                });
        session.sync();
        lines.addAll(requireNonNull(taken.get()));
      }
    } catch (TarnException failure) {
      throw failure.withDetail(
          "The metadata has been restored. ADOPT TABLES takes in what is newer in the warehouse.");
    }
    return new RestoreReport(
        outcome.backup().map(header -> new From(header.id(), header.commit(), header.time())),
        outcome.database(),
        outcome.replaced(),
        lines);
  }
}
