package dev.tarn.table.external;

import dev.tarn.catalog.Change;
import dev.tarn.catalog.Effect;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Marks;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.TailChange;
import dev.tarn.catalog.TailChange.Tolerance;
import dev.tarn.table.ViewColumns;
import dev.tarn.table.Warehouse;
import dev.tarn.table.schema.DefinitionRules;
import dev.tarn.table.schema.Imported;
import dev.tarn.table.schema.MetadataEdits;
import dev.tarn.table.schema.TableOptions;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/** Tables as other engines load and commit them. */
public final class OpenTables {
  private final Warehouse warehouse;
  private final PropertyRules properties;
  private final ServedTables served;
  private final ManifestLists lists = new ManifestLists();

  public OpenTables(Warehouse warehouse, boolean allowClientGc) {
    this.warehouse = warehouse;
    this.properties = new PropertyRules(allowClientGc);
    this.served = new ServedTables(warehouse, properties);
  }

  public ServedTable load(WholeVersions.Whole table) {
    return served.serve(table.entry(), table.location());
  }

  /** The table's metadata file, which lacks the rows of its tail. */
  public ServedTable loadBeneathTail(Entry table) {
    return served.serve(table, table.version());
  }

  /** A metadata file that no commit names. */
  public ServedTable loadFile(String location) {
    return served.stored(location);
  }

  /** The table's folder, in canonical form. */
  public String folderOf(Entry table) {
    return warehouse.storage().canonical(served.committed(table).metadata().location());
  }

  /** The folders from which the table was imported, in which it still has files. */
  public List<String> borrowedBy(Entry table) {
    return Imported.in(served.committed(table).metadata()).map(Imported::folders).orElse(List.of());
  }

  /** Submits the drop of a table whose files go on in another catalog. */
  public void unregister(Submission submission, Entry table) {
    // The next catalog gets only the metadata file, so this tolerates no new tail.
    submission.add(Change.of(Optional.of(table), table.withDropped(true)));
    submission
        .newFiles()
        .handingOver(served.committed(table).metadata())
        .forEach(submission::attach);
  }

  /** Checks a new table's metadata, and returns it as it would be stored. */
  public TableMetadata define(
      Supplier<TableMetadata> definition, String folder, boolean superuser) {
    TableMetadata metadata = Updates.fromClient(definition);
    metadata = amended(metadata, PropertyRules.own(metadata.properties()), Map.of());
    Confinement confinement = new Confinement(warehouse.storage(), folder, superuser);
    confinement.checkFolder(metadata.location());
    properties.check(Map.of(), metadata.properties(), confinement);
    Updates.checkSupported(metadata);
    return amended(metadata, Set.of(), properties.forced(metadata.properties()));
  }

  /** The metadata that the updates of a staged create amount to, by default in {@code folder}. */
  public static TableMetadata fromUpdates(List<MetadataUpdate> updates, String folder) {
    TableMetadata.Builder empty =
        updates.stream()
            .filter(MetadataUpdate.UpgradeFormatVersion.class::isInstance)
            .findFirst()
            .map(
                update ->
                    Updates.fromClient(
                        () ->
                            TableMetadata.buildFromEmpty(
                                ((MetadataUpdate.UpgradeFormatVersion) update).formatVersion())))
            .orElseGet(TableMetadata::buildFromEmpty);
    return Updates.apply(empty.assignUUID().setLocation(folder), updates);
  }

  /** Submits a table that {@link #define} has checked. */
  public ServedTable create(
      Submission submission, Entry entry, TableMetadata metadata, boolean superuser) {
    submission.give(metadata.location());
    Admission admission = admission(submission, metadata, metadata, superuser);
    RowChanges rows = RowChanges.NONE;
    for (Snapshot snapshot : metadata.snapshots()) {
      Updates.checkReadable(metadata, snapshot);
      admission.admit(parentOf(snapshot, metadata), snapshot);
    }
    admitStatistics(admission, metadata);
    if (metadata.currentSnapshot() != null) {
      rows = admission.between(Optional.empty(), current(metadata));
    }
    return submit(
        submission,
        Change.of(Optional.empty(), entry),
        written(submission, metadata),
        Marks.NONE,
        rows);
  }

  /**
   * Submits a metadata file as it lies, on a superuser's word.
   *
   * @param replaced the table of this name, which keeps its id only if the file is a version of it
   */
  public ServedTable register(
      Submission submission, Entry fresh, Optional<Entry> replaced, String location) {
    InputFile file = submission.files().newInputFile(location);
    TableMetadata metadata =
        ForeignMetadata.parse(location, "table", () -> TableMetadataParser.read(file));
    new Confinement(warehouse.storage(), metadata.location(), true)
        .checkFolder(metadata.location());
    Updates.checkSupported(metadata);
    RowChanges rows =
        admission(submission, metadata, metadata, true)
            .between(Optional.empty(), current(metadata));
    submission.borrow(metadata.location());
    submission
        .newFiles()
        .reachedBy(metadata)
        .forEach(reached -> submission.names(reached, anyAge -> true));
    Optional<Entry> same =
        replaced.filter(
            entry -> Objects.equals(served.committed(entry).metadata().uuid(), metadata.uuid()));
    if (same.isEmpty()) {
      replaced.ifPresent(entry -> submission.addWithAnyTail(entry, entry.withDropped(true)));
    }
    Marks marks = same.map(entry -> warehouse.catalog().marks(entry.id())).orElse(Marks.NONE);
    TableMetadata raised = MetadataEdits.raise(metadata, marks);
    TableMetadata next =
        amended(
            same.map(
                    entry ->
                        TableOptions.withRetentionOf(served.committed(entry).metadata(), raised))
                .orElse(raised),
            Set.of(),
            properties.forced(metadata.properties()));
    ServedTable table =
        next.equals(metadata) && !ForeignMetadata.isCompressed(location)
            ? new ServedTable(metadata, submission.files().read(location))
            : written(submission, next);
    // The file says all that the table now holds. The rows of its tail stay in the past.
    Change change =
        same.map(
                entry ->
                    Change.of(same, entry)
                        .with(
                            Effect.REPLACED,
                            new TailChange(Optional.empty(), true, Tolerance.NOTHING)))
            .orElseGet(() -> Change.of(Optional.empty(), fresh));
    return submit(submission, change, table, marks, rows);
  }

  /**
   * Submits an engine's updates, unless they change nothing or have been applied already.
   *
   * @throws TailInTheWay if they cannot go beneath the table's tail
   */
  public ServedTable update(
      Submission submission,
      Namespace head,
      Entry entry,
      UpdateTableRequest request,
      Writer writer) {
    Marks marks = warehouse.catalog().marks(entry.id());
    TableMetadata base = MetadataEdits.raise(served.committed(entry).metadata(), marks);
    List<Snapshot> added = Updates.addedSnapshots(request.updates());
    if (!added.isEmpty() && added.stream().allMatch(snapshot -> holds(base, snapshot))) {
      return loadBeneathTail(entry);
    }
    request
        .requirements()
        .forEach(requirement -> Updates.fromClient(() -> validated(requirement, base)));
    TableMetadata next = Updates.apply(TableMetadata.buildFrom(base), request.updates());
    if (next.changes().isEmpty()) {
      return loadBeneathTail(entry);
    }
    if (Updates.redefines(base, next)) {
      writer.requireOwner(entry);
      next = redefined(head, entry, base, next, Updates.replaces(request.updates()), writer);
    } else {
      writer.requireAnyWrite(entry);
    }
    Updates.checkSnapshots(base, next, added);
    RowChanges rows =
        admit(
            admission(submission, base, next, writer.isSuperuser()),
            entry,
            base,
            next,
            added,
            writer);
    TailRule rule = new TailRule(warehouse, entry, base, next, rows);
    return submit(
        submission,
        Change.of(Optional.of(entry), entry)
            .with(rule.effect(), TailChange.tolerating(rule.tolerance())),
        written(submission, amended(next, Set.of(), properties.forced(next.properties()))),
        marks,
        rows);
  }

  /** Whether some commit has taken in a snapshot of these updates, so that its files are in use. */
  public boolean hasTakenIn(List<MetadataUpdate> updates) {
    return Updates.addedSnapshots(updates).stream()
        .map(Snapshot::manifestListLocation)
        .anyMatch(
            list ->
                list != null
                    && list.indexOf('\0') < 0
                    && (warehouse.catalog().document(list).isPresent()
                        || warehouse.newFiles().isCondemned(list)));
  }

  private static TableMetadata validated(UpdateRequirement requirement, TableMetadata base) {
    requirement.validate(base);
    return base;
  }

  private static boolean holds(TableMetadata metadata, Snapshot snapshot) {
    Snapshot known = metadata.snapshot(snapshot.snapshotId());
    return known != null
        && Objects.equals(known.manifestListLocation(), snapshot.manifestListLocation());
  }

  private TableMetadata redefined(
      Namespace head,
      Entry entry,
      TableMetadata base,
      TableMetadata next,
      boolean replaced,
      Writer writer) {
    if (!Objects.equals(base.uuid(), next.uuid()) && base.uuid() != null) {
      throw new ValidationException("The UUID of a table cannot change");
    }
    Confinement confinement =
        new Confinement(warehouse.storage(), base.location(), writer.isSuperuser());
    if (!next.location().equals(base.location())) {
      confinement.checkFolder(next.location());
    }
    properties.check(base.properties(), next.properties(), confinement);
    Updates.checkIds(base, next);
    Updates.checkRemovedSchemas(base, next);
    TableMetadata tidied =
        amended(
            next,
            DefinitionRules.outdated(base, next, replaced),
            replaced ? Map.of(MetadataEdits.GENERATION, UUID.randomUUID().toString()) : Map.of());
    Updates.checkSupported(tidied);
    ViewColumns.requireKept(warehouse, head, entry, tidied.schema());
    return tidied;
  }

  private static RowChanges admit(
      Admission admission,
      Entry entry,
      TableMetadata base,
      TableMetadata next,
      List<Snapshot> added,
      Writer writer) {
    admission.checkRemovedSpecs();
    RowChanges last = RowChanges.NONE;
    for (Snapshot snapshot : added) {
      last = admission.admit(parentOf(snapshot, next).or(() -> parentOf(snapshot, base)), snapshot);
      writer.requireRightsFor(entry, last);
    }
    admitStatistics(admission, next);
    if (current(base).equals(current(next))) {
      return RowChanges.NONE;
    }
    boolean oneStep =
        added.size() == 1
            && current(next).equals(Optional.of(added.get(0)))
            && parentOf(added.get(0), base).equals(current(base));
    return oneStep ? last : admission.between(current(base), current(next));
  }

  private static void admitStatistics(Admission admission, TableMetadata next) {
    for (MetadataUpdate change : next.changes()) {
      if (change instanceof MetadataUpdate.SetStatistics set) {
        admission.accept("statistics file", set.statisticsFile().path());
      } else if (change instanceof MetadataUpdate.SetPartitionStatistics set) {
        admission.accept("statistics file", set.partitionStatisticsFile().path());
      }
    }
  }

  private Admission admission(
      Submission submission, TableMetadata base, TableMetadata next, boolean superuser) {
    return new Admission(
        submission,
        lists,
        new Confinement(warehouse.storage(), base.location(), superuser),
        base,
        next);
  }

  private static Optional<Snapshot> current(TableMetadata metadata) {
    return Optional.ofNullable(metadata.currentSnapshot());
  }

  private static Optional<Snapshot> parentOf(Snapshot snapshot, TableMetadata metadata) {
    return Optional.ofNullable(snapshot.parentId()).map(metadata::snapshot);
  }

  private static TableMetadata amended(
      TableMetadata metadata, Set<String> removed, Map<String, String> set) {
    return removed.isEmpty() && set.isEmpty()
        ? metadata
        : TableMetadata.buildFrom(metadata).removeProperties(removed).setProperties(set).build();
  }

  private static ServedTable written(Submission submission, TableMetadata metadata) {
    ServedTable table =
        ServedTable.of(metadata, MetadataEdits.fileFor(metadata, UUID.randomUUID()));
    submission.write(table.location(), table.json());
    return table;
  }

  private ServedTable submit(
      Submission submission, Change change, ServedTable table, Marks marks, RowChanges rows) {
    submission.add(
        new Change(
            change.before(),
            change.after().withVersion(table.location()),
            Set.of(),
            new Marks.Allotment(marks, marks.max(MetadataEdits.marksOf(table.metadata()))),
            rows.added(),
            rows.removed(),
            change.effect(),
            change.tail()));
    submission.whenApplied(() -> served.replace(change.before(), table));
    return table;
  }
}
