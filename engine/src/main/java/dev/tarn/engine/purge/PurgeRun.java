package dev.tarn.engine.purge;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.backup.Backup;
import dev.tarn.catalog.purge.StoredTexts;
import dev.tarn.catalog.purge.TableHistory;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.engine.audit.Effects;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.StateTables;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.table.ProjectionFolder;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import dev.tarn.table.Warehouse;
import dev.tarn.table.backup.BackupKeeper;
import dev.tarn.table.cleanup.Leftovers;
import dev.tarn.table.purge.Eraser;
import dev.tarn.table.purge.Selector;
import dev.tarn.table.storage.Storage;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The steps of one purge. Each can be done again, so one that was cut short just starts over. */
final class PurgeRun {
  private final Context context;
  private final Catalog catalog;
  private final Warehouse warehouse;
  private final Derived deriving;
  private final Order order;
  private final List<ObjectId> derived;
  private final Set<ObjectId> changing = new LinkedHashSet<>();
  private final Set<ObjectId> scratch;
  private final Report report = new Report();

  /** Which rows of which tables. */
  record Order(List<ObjectId> tables, List<Token> condition) {}

  PurgeRun(Context context, Derived deriving, Order order) {
    this.context = context;
    this.catalog = context.lake().catalog();
    this.warehouse = context.lake().warehouse();
    this.deriving = deriving;
    this.order = order;
    this.derived = deriving.from(context, Set.copyOf(order.tables()));
    this.scratch = new LinkedHashSet<>(catalog.purges().scratchOfJobs());
    changing.addAll(order.tables());
    changing.addAll(derived);
  }

  Report foresee() {
    order
        .tables()
        .forEach(
            table -> byCondition(table, "would be purged", eraser -> Optional.of(eraser.count())));
    derived.forEach(table -> report.add(nameOf(table), "would be recomputed", 0, pastOf(table)));
    new Beyond(context, changing).tell(report);
    tellOfJobs();
    return report;
  }

  /** Nothing is recorded or changed unless the condition suits every table. */
  Report start(String names) {
    order.tables().forEach(table -> byCondition(table, "", eraser -> Optional.empty()));
    String sealed = context.lake().keys().seal(Fragment.render(order.condition()));
    return finish(
        catalog
            .purges()
            .begin(context.user(), order.tables(), names, sealed, context.timeZone().getId())
            .id());
  }

  Report finish(long purge) {
    try {
      order
          .tables()
          .forEach(
              table -> byCondition(table, "purged", eraser -> Optional.of(eraser.erase(purge))));
      derived.forEach(table -> recompute(purge, table));
      dropOutdatedStates(purge);
      Beyond beyond = new Beyond(context, changing);
      beyond.tell(report);
      tellOfJobs();
      emptyScratchOfJobs(purge);
      context.session().forgetSnapshot();
      deleteFiles(purge);
      redact(beyond.names());
      scrub(purge);
      return report;
    } catch (TarnException failure) {
      throw failure.withHint("The purge is not complete. PURGE RESUME %d finishes it.", purge);
    } finally {
      context.session().forgetSnapshot();
    }
  }

  private void byCondition(
      ObjectId id, String outcome, Function<Eraser, Optional<Eraser.Findings>> work) {
    // A snapshot from before the last table's swap would fail.
    context.session().forgetSnapshot();
    Optional<Table> table = latest(id);
    String name = nameOf(id);
    try (Pipeline pipeline = new Pipeline(context)) {
      Optional<Condition> condition =
          table.flatMap(version -> bound(pipeline, version, name, !outcome.isEmpty()));
      condition
          .flatMap(
              selector -> work.apply(new Eraser(warehouse, pipeline.session(), id, name, selector)))
          .ifPresent(
              found -> {
                report.add(
                    name,
                    outcome,
                    found.rows(),
                    "in %d files and in tails".formatted(found.files()));
                if (found.unjudged() > 0) {
                  report.notReached(
                      name,
                      "%d rows of past versions never had a column that the condition reads, or have a value that its present type cannot hold. They go when those versions expire."
                          .formatted(found.unjudged()));
                }
              });
    }
    context.session().forgetSnapshot();
  }

  /** A former holder of a table's name need not have its columns. */
  private Optional<Condition> bound(Pipeline pipeline, Table table, String name, boolean tells) {
    try {
      return Optional.of(new Condition(pipeline, table, order.condition(), changing));
    } catch (TarnException unsuited) {
      boolean former =
          context
              .transaction()
              .namespace()
              .find(table.entry().parent(), table.entry().name())
              .filter(holder -> !holder.id().equals(table.entry().id()))
              .isPresent();
      if (!former || !unsuited.code().sqlState().startsWith("42")) {
        throw unsuited.detail().isPresent()
            ? unsuited
            : unsuited.withDetail("This is for table %s.", name);
      } else if (tells) {
        report.notReached(name, "The condition does not suit this earlier table of the name.");
      }
      return Optional.empty();
    }
  }

  /**
   * The session's version, or else the last on any branch. It is absent once all have been cleaned
   * up.
   */
  private Optional<Table> latest(ObjectId id) {
    Transaction transaction = context.transaction();
    return transaction
        .namespace()
        .live(id)
        .map(transaction::table)
        .or(
            () ->
                lastEntry(id)
                    .filter(entry -> catalog.hasDocument(entry.version()))
                    .map(warehouse::table));
  }

  private Optional<Entry> lastEntry(ObjectId id) {
    return catalog.purges().historyOf(id).stretches().stream()
        .max(Comparator.comparingLong(TableHistory.Stretch::last))
        .flatMap(last -> catalog.purges().entryAt(id, last));
  }

  private String nameOf(ObjectId id) {
    Namespace namespace = context.transaction().namespace();
    return namespace
        .live(id)
        .map(entry -> Effects.nameOf(entry, namespace))
        .or(
            () ->
                lastEntry(id)
                    .map(
                        entry ->
                            Effects.nameOf(entry, namespace) + " (dropped, or on another branch)"))
        .orElse("a dropped table");
  }

  private String pastOf(ObjectId table) {
    return order.tables().contains(table)
        ? "Its past keeps the rows that the condition does not choose."
        : "Its past keeps only the rows that it still has.";
  }

  private void recompute(long purge, ObjectId table) {
    try {
      deriving.recompute(context, table);
    } catch (TarnException failure) {
      throw failure.withDetail(
          "Dynamic table %s could not be computed again. Mend it, or drop it.", nameOf(table));
    }
    long rows = order.tables().contains(table) ? 0 : dropOutdated(purge, table);
    report.add(nameOf(table), "recomputed", rows, pastOf(table));
  }

  /**
   * Also those of dynamic tables that were dropped or redefined, since no statement can name them.
   */
  private void dropOutdatedStates(long purge) {
    for (ObjectId table : Copies.withAllMadeOf(catalog, changing)) {
      for (ObjectId state : catalog.purges().internalEndingIn(StateTables.ending(table))) {
        changing.add(state);
        dropOutdated(purge, state);
      }
    }
  }

  /** Nothing says what such a table was made of, and nobody needs its rows. */
  private void emptyScratchOfJobs(long purge) {
    scratch.stream()
        .filter(
            table ->
                catalog.purges().database().erasures().of(table) == 0
                    || order.tables().contains(table))
        .forEach(table -> dropOutdated(purge, table));
  }

  private void tellOfJobs() {
    if (catalog.purges().writtenByUnmergedJobs().stream()
        .anyMatch(table -> !changing.contains(table) && !scratch.contains(table))) {
      report.notReached(
          "branches of jobs on computes",
          "What a job wrote and did not publish stays for the retention period. VACUUM RETAIN '0 seconds' deletes it sooner, with all other history.");
    }
  }

  @CanIgnoreReturnValue
  private long dropOutdated(long purge, ObjectId id) {
    context.session().forgetSnapshot();
    String name = nameOf(id);
    CatalogSnapshot main = catalog.at(catalog.refs().find(Ref.MAIN).orElseThrow().commit());
    try (Pipeline pipeline = new Pipeline(context)) {
      Selector outdated =
          new Outdated(pipeline, main.live(id).map(warehouse::table), main.commit());
      return new Eraser(warehouse, pipeline.session(), id, name, outdated).erase(purge).rows();
    } finally {
      context.session().forgetSnapshot();
    }
  }

  private void deleteFiles(long purge) {
    ProjectionFolder.reclaim(warehouse, catalog.projections().withdrawn(), context.cancellation());
    List<String> doomed = catalog.purges().doomed(purge);
    Set<ObjectId> tables = new HashSet<>(changing);
    tables.addAll(scratch);
    List<String> left = Leftovers.delete(warehouse, tables, doomed, context.cancellation());
    report.add(
        "old files",
        "deleted",
        doomed.size() - left.size(),
        "with their projections, and their copies in the caches");
    left.forEach(
        file ->
            report.notReached(
                Storage.nameOf(file),
                "Another table has this file too, or it lies in a folder that is not Tarn's."));
  }

  private void redact(Set<String> names) {
    catalog.audit().store();
    StoredTexts texts = new StoredTexts(catalog.purges().database(), context.cancellation());
    Set<ObjectId> tables = Copies.withAllMadeOf(catalog, changing);
    texts.withholdErrorsOfPipelines(tables);
    List<String> withStreams =
        Stream.concat(names.stream(), Copies.streamsOn(catalog, tables)).toList();
    long count = new Literals(withStreams, order.condition()).removeFrom(texts);
    report.add("stored statements", "redacted", count, "in sys.commits, sys.audit and sys.queries");
  }

  private void scrub(long purge) {
    catalog.purges().forgetFiles(purge);
    List<Backup> ended =
        new BackupKeeper(warehouse, context.user(), context.cancellation()).replaceAll(purge);
    long stored = ended.stream().filter(Backup::isInWarehouse).count();
    if (stored > 0) {
      report.add("backups", "replaced", stored, "in the warehouse, by a fresh one");
    }
    ended.stream()
        .flatMap(backup -> backup.file().stream())
        .distinct()
        .forEach(
            file ->
                report.notReached(
                    file,
                    "This backup holds the rows, and can no longer be restored whole. Delete it, and take another."));
    if (!catalog.purges().database().scrub(context.cancellation())) {
      report.notReached(
          "the metadata database",
          "PostgreSQL keeps old rows in its files and its log. Run VACUUM FULL there, and let its archived log expire.");
    }
    catalog.purges().finish(purge);
  }
}
