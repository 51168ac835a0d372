package dev.tarn.table;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Entry;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import dev.tarn.table.ChangeSet.Reach;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.Definition;
import dev.tarn.table.schema.MetadataEdits;
import dev.tarn.table.schema.TableColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Applies a change set to a newer version of its table, or names the conflict. No data file is
 * rewritten.
 */
final class Rebase {
  private final Warehouse warehouse;
  private final Table ours;
  private final Optional<Entry> base;
  private final Optional<Entry> head;

  Rebase(Warehouse warehouse, Table ours, Optional<Entry> base, Optional<Entry> head) {
    this.warehouse = warehouse;
    this.ours = ours;
    this.base = base;
    this.head = head;
  }

  static TarnException conflict(Entry entry, String whatTheOtherDid) {
    return new TarnException(
            ErrorCode.SERIALIZATION_FAILURE,
            "could not serialize access to %s \"%s\": a concurrent transaction %s",
            entry.kind().noun(),
            entry.name(),
            whatTheOtherDid)
        .withHint("Run the transaction again.");
  }

  /** The draft's entry over the head's: a rename on one side goes with new content on the other. */
  static Entry entry(Draft draft, Optional<Entry> head) {
    Entry ours = draft.entry();
    if (head.equals(draft.before())) {
      return ours;
    }
    Entry base = draft.before().orElseThrow();
    Entry theirs = head.orElseThrow();
    boolean renamed = !ours.isNamed(base.parent(), base.name());
    boolean redefined = draft.view().isPresent() || !ours.version().equals(base.version());
    if (theirs.dropped()) {
      throw conflict(ours, "dropped it");
    } else if (ours.dropped()
        || base.dropped()
        || (redefined && !theirs.version().equals(base.version()))) {
      throw conflict(ours, "changed it");
    } else if (renamed && !theirs.isNamed(base.parent(), base.name())) {
      throw conflict(ours, "renamed it");
    }
    Entry named = renamed ? theirs.named(ours.parent(), ours.name()) : theirs;
    return redefined ? named.withVersion(ours.version()) : named;
  }

  Table table() {
    if (head.map(Entry::version).equals(base.map(Entry::version))) {
      return ours;
    } else if (ours.changes().reach().compareTo(Reach.ALL_ROWS) >= 0) {
      throw conflict("changed it");
    }
    Table before = warehouse.table(base.orElseThrow());
    Table theirs = warehouse.table(head.orElseThrow());
    Set<String> known = before.liveFiles().stream().map(LiveFile::location).collect(toSet());
    boolean rowsArrived =
        !theirs.liveFiles().stream().map(LiveFile::location).allMatch(known::contains);
    TableMetadata metadata = definition(before.metadata(), theirs.metadata(), rowsArrived);
    checkRemovedRows(before, theirs);
    Table rebased = ours.with(metadata, ours.changes().under(metadata));
    checkNewKeys(before, rebased);
    return rebased;
  }

  private TableMetadata definition(
      TableMetadata before, TableMetadata theirs, boolean rowsArrived) {
    if (!Objects.equals(
        before.properties().get(MetadataEdits.GENERATION),
        theirs.properties().get(MetadataEdits.GENERATION))) {
      throw conflict("replaced it");
    }
    if (ours.changes().reach() == Reach.DEFINITION) {
      if (!MetadataEdits.sameDefinition(before, theirs)) {
        throw conflict("also changed its definition");
      } else if (rowsArrived && !Definition.admitsRows(theirs, ours.metadata())) {
        throw conflict("added rows that may not fit its new definition");
      }
      return MetadataEdits.redefine(theirs, ours.metadata());
    }
    boolean fit =
        ours.changes().added().isEmpty()
            || (theirs.formatVersion() >= before.formatVersion()
                && Definition.admitsRows(before, theirs)
                && samePartitions(before.spec(), theirs.spec(before.defaultSpecId()))
                // After a RESTORE, the id that our files name may stand for another order.
                && before
                    .sortOrder()
                    .equals(theirs.sortOrdersById().get(before.defaultSortOrderId())));
    if (!fit) {
      throw conflict("changed its definition so that the new rows may not fit");
    }
    return theirs;
  }

  private static boolean samePartitions(PartitionSpec written, @Nullable PartitionSpec now) {
    Function<PartitionSpec, List<Integer>> ids =
        spec -> spec.fields().stream().map(PartitionField::fieldId).toList();
    return now != null && ids.apply(written).equals(ids.apply(now));
  }

  private void checkRemovedRows(Table before, Table theirs) {
    Map<String, RoaringBitmap> removed = ours.changes().removed();
    if (removed.isEmpty()) {
      return;
    }
    Map<String, LiveFile> current = new HashMap<>();
    theirs.liveFiles().forEach(file -> current.put(file.location(), file));
    for (LiveFile file : before.liveFiles()) {
      RoaringBitmap positions = removed.get(file.location());
      LiveFile now = current.get(file.location());
      if (positions != null
          && (now == null || RoaringBitmap.intersects(positions, theirs.deletedFrom(now)))) {
        throw conflict("updated or deleted one of the same rows");
      } else if (positions != null
          && now != null
          && !LiveFile.locations(file.equalityDeletes())
              .containsAll(LiveFile.locations(now.equalityDeletes()))) {
        throw conflict("deleted rows by value, which may be the same rows");
      }
    }
  }

  /**
   * MERGE and ON CONFLICT insert a key because it is absent, which another commit may have ended.
   */
  private void checkNewKeys(Table before, Table rebased) {
    Definition definition = rebased.definition();
    if (ours.changes().keyed().isEmpty() || definition.primaryKey().isEmpty()) {
      return;
    }
    Set<String> known =
        Stream.concat(
                before.liveFiles().stream().map(LiveFile::location),
                ours.changes().added().stream().map(DataFile::location))
            .collect(toSet());
    List<LiveFile> arrived =
        rebased.liveFiles().stream().filter(file -> !known.contains(file.location())).toList();
    List<LiveFile> keyed =
        rebased.liveFiles().stream()
            .filter(file -> ours.changes().keyed().contains(file.location()))
            .toList();
    List<TableColumn> key =
        definition.columns().stream()
            .filter(column -> definition.primaryKey().contains(column.name()))
            .toList();
    try (Scan theirKeys = rebased.scan(key, arrived, false, 0);
        Scan ourKeys = rebased.scan(key, keyed, false, 0);
        DuckSession session = warehouse.duck().session()) {
      if (!session
          .list(
              "SELECT 1 FROM ((" + theirKeys.sql() + ") INTERSECT (" + ourKeys.sql() + ")) LIMIT 1",
              row -> true)
          .isEmpty()) {
        throw conflict("added a row with one of the same keys");
      }
    }
  }

  private TarnException conflict(String whatTheOtherDid) {
    return conflict(ours.entry(), whatTheOtherDid);
  }
}
