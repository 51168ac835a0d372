package dev.tarn.table.cleanup;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Run;
import dev.tarn.catalog.retention.Condemned;
import dev.tarn.catalog.retention.Reading;
import dev.tarn.catalog.retention.Retention;
import dev.tarn.catalog.retention.Roots;
import dev.tarn.catalog.retention.RowSweep;
import dev.tarn.catalog.retention.Span;
import dev.tarn.catalog.retention.Timeline;
import dev.tarn.catalog.retention.Trial;
import dev.tarn.catalog.sharing.Projections;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.Job;
import dev.tarn.table.ProjectionFolder;
import dev.tarn.table.Warehouse;
import dev.tarn.table.backup.BackupKeeper;
import dev.tarn.table.backup.CleanupNote;
import dev.tarn.table.schema.TableOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;

/**
 * Expires what is past its retention, and deletes the files and rows that nothing keeps. Any number
 * of runs may go on at once, on any nodes, and each may be cut short at any point: the next
 * finishes it.
 */
public final class Cleanup {
  private static final int MAX_ATTEMPTS = 20;

  private final Warehouse warehouse;
  private final Catalog catalog;
  private final Retention retention;
  private final Predicate<Entry> mayKnow;

  /**
   * What a run deleted.
   *
   * @param heldBack whether something has expired that readers still use
   * @param more whether it left garbage for another run
   */
  public record Outcome(long files, long bytes, long commits, boolean heldBack, boolean more) {}

  /**
   * What a run would delete.
   *
   * @param more whether it would leave garbage for another run
   */
  public record Forecast(List<Garbage> files, boolean more) {}

  public Cleanup(Warehouse warehouse) {
    this(warehouse, object -> true);
  }

  /** Its errors name only the objects that pass the test. */
  public Cleanup(Warehouse warehouse, Predicate<Entry> mayKnow) {
    this.warehouse = warehouse;
    this.catalog = warehouse.catalog();
    this.retention = catalog.retention();
    this.mayKnow = mayKnow;
  }

  /** A table's own retention, or else the lake's. */
  public static Duration retentionOf(Warehouse warehouse, TableMetadata metadata) {
    return TableOptions.retention(metadata).orElseGet(warehouse.catalog().retention()::period);
  }

  public Outcome run(Scope scope, Cancellation cancellation) {
    catalog.suspensions().requireCleanup();
    new Seal(warehouse.storage(), retention.seals()).renew();
    new BackupKeeper(warehouse, Job.AUTHOR, cancellation).expire();
    Outcome outcome = expire(scope, cancellation);
    if (scope.isLake()) {
      ProjectionFolder.reclaim(
          warehouse,
          catalog.projections().withdrawIdle(scope.retain().orElse(Projections.IDLE_LIFE)),
          cancellation);
    }
    return outcome;
  }

  /** Makes this database the one that cleans the warehouse, whichever did before. */
  public void takeOver() {
    new Seal(warehouse.storage(), retention.seals()).replace();
    catalog.succession().keeper().ifPresent(warehouse.storage()::handTo);
  }

  private Outcome expire(Scope scope, Cancellation cancellation) {
    return persisting(
        () -> {
          retention.mergeBases().renew();
          retention.holds().lapse();
          catalog.readers().renewAndEndLapsed();
          try (Reading reading = catalog.readers().begin()) {
            Roots roots = retention.roots(reading);
            return unlessOutdated(roots, () -> run(scope, roots, reading, cancellation));
          }
        });
  }

  private Outcome run(Scope scope, Roots roots, Reading reading, Cancellation cancellation) {
    Survey survey = new Survey(warehouse, roots, scope, List.of(), cancellation);
    Trial trial = retention.trial(roots, reading, cancellation);
    trial.condemn(survey.horizons(), filesOf(survey.garbage()));
    // No later commit can put a condemned file to use, but one during the survey may have.
    survey.catchUp();
    trial.pardon(filesOf(survey.revived()));
    trial.confirm(filesOf(survey.garbage()));

    CleanupNote.leave(catalog, warehouse.storage());
    RowSweep rows = retention.sweep(roots, cancellation);
    long commits = survey.sweep(rows);
    rows.tombstones(catalog.clock().instant());
    rows.finish();
    Run.Volume deleted =
        new Removal(warehouse.storage(), retention.condemned(), survey).run(cancellation);
    survey.setbacks().report();
    return new Outcome(
        deleted.files(), deleted.bytes(), commits, survey.isHeldBack(), survey.leftSome());
  }

  private static List<Condemned.File> filesOf(List<Garbage> garbage) {
    return garbage.stream().map(Garbage::file).toList();
  }

  /** The files that {@link #trim} and then {@link #run} would delete now. This changes nothing. */
  public Forecast dryRun(Scope scope, Cancellation cancellation) {
    return persisting(
        () -> {
          List<Trim> trims = trims(scope, cancellation);
          Roots roots = retention.foreseenRoots(trims.isEmpty() ? 0 : 1);
          Survey survey =
              unlessOutdated(roots, () -> new Survey(warehouse, roots, scope, trims, cancellation));
          survey.setbacks().requireNone();
          Map<String, Garbage> all = new TreeMap<>();
          Condemned condemned = retention.condemned();
          for (List<Condemned.File> due = condemned.due("");
              scope.isLake() && !due.isEmpty();
              due = condemned.due(due.get(due.size() - 1).id())) {
            due.stream()
                .filter(survey::permits)
                .forEach(
                    file ->
                        all.put(
                            file.location(),
                            new Garbage(
                                file.location(),
                                file.bytes(),
                                Garbage.Reason.CONDEMNED,
                                Optional.empty())));
          }
          survey.garbage().forEach(file -> all.put(file.location(), file));
          return new Forecast(List.copyOf(all.values()), survey.leftSome());
        });
  }

  /**
   * Has tables stop serving the snapshots that are beyond their retention, by a commit for each.
   */
  public void trim(Scope scope, String author, Cancellation cancellation) {
    for (Trim trim : trims(scope, cancellation)) {
      try (Reading reading = catalog.readers().begin()) {
        Job job =
            new Job(
                author,
                "Trim snapshots",
                List.of(reading.fence()),
                cancellation,
                () -> {},
                Optional.empty());
        warehouse
            .rewriter()
            .editMetadata(
                trim.branch(), trim.table().id(), (metadata, io) -> trim.apply(metadata), job);
      }
    }
  }

  /** A branch that has not changed a table shows it as of its fork, which a trim would not free. */
  private List<Trim> trims(Scope scope, Cancellation cancellation) {
    Reading reading = catalog.readers().begin();
    try (reading) {
      Set<BranchId> open =
          catalog.refs().all().stream().flatMap(ref -> ref.branch().stream()).collect(toSet());
      Duration lakePeriod = retention.period();
      return retention.timelines().stream()
          .filter(timeline -> scope.covers(timeline.object()))
          .flatMap(timeline -> timeline.chains().stream().map(Timeline.Chain::last))
          .filter(
              last ->
                  last.entry().kind() == Entry.Kind.TABLE
                      && last.entry().live()
                      && open.contains(last.branch()))
          .flatMap(
              last -> {
                cancellation.check();
                return trim(last, scope, lakePeriod).stream();
              })
          .toList();
    } catch (Unreadable unreadable) {
      throw unreadable.explain(mayKnow);
    }
  }

  private Optional<Trim> trim(Span last, Scope scope, Duration lakePeriod) {
    Entry table = last.entry();
    TableMetadata metadata =
        Unreadable.naming(table, () -> Reach.parse(warehouse.documents(), table.version()));
    Duration period = scope.retain().or(() -> TableOptions.retention(metadata)).orElse(lakePeriod);
    Trim trim =
        new Trim(
            last.branch(),
            table,
            period.isZero() ? Instant.MAX : catalog.clock().instant().minus(period));
    return Optional.of(trim)
        .filter(unused -> trim.apply(metadata).snapshots().size() < metadata.snapshots().size());
  }

  /** What cannot be read may have been expired and deleted by another run meanwhile. */
  private <T> T unlessOutdated(Roots roots, Supplier<T> work) {
    try {
      return work.get();
    } catch (Unreadable unreadable) {
      if (retention.isOutdated(roots)) {
        throw new Trial.Overtaken();
      }
      throw unreadable.explain(mayKnow);
    }
  }

  private static <T> T persisting(Supplier<T> attempt) {
    for (int count = 1; ; count++) {
      try {
        return attempt.get();
      } catch (Trial.Overtaken overtaken) {
        if (count == MAX_ATTEMPTS) {
          throw new TarnException(
                  ErrorCode.OBJECT_IN_USE,
                  "clean-up has given way to other runs, new tags or readers of the past %d times",
                  count)
              .withHint("Run it again later.");
        }
      }
    }
  }
}
