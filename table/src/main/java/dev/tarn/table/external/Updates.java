package dev.tarn.table.external;

import static java.util.stream.Collectors.toSet;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.schema.DefinitionRules;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.RetryableValidationException;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;

/** Applies an engine's updates to a table's metadata, and judges what the library lets through. */
public final class Updates {
  private static final int NEWEST_FORMAT = 3;

  // The library refuses metadata whose log steps back by more, which would block every later
  // commit.
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);

  // Row ids are allotted across all branches, and never given back.
  private static final long MAX_ADDED_ROWS = 1L << 44;

  private Updates() {}

  /** Runs the library on what a client sent. Whatever it throws is then the client's mistake. */
  static <T> T fromClient(Supplier<T> work) {
    try {
      return work.get();
    } catch (RetryableValidationException stale) {
      throw new CommitFailedException(
          stale, "Validation failed, please retry: %s", stale.getMessage());
    } catch (TarnException
        | CommitFailedException
        | ValidationException
        | IllegalArgumentException known) {
      throw known;
    } catch (NullPointerException | ClassCastException | NoSuchElementException incomplete) {
      throw new BadRequestException(
          incomplete, "The request names a column, schema, spec, order or version that is missing");
    } catch (RuntimeException refused) {
      throw new BadRequestException(refused, "%s", refused.getMessage());
    }
  }

  static TableMetadata apply(TableMetadata.Builder builder, List<MetadataUpdate> updates) {
    return fromClient(
        () -> {
          updates.forEach(update -> update.applyTo(builder));
          TableMetadata next = builder.build();
          if (next == null || next.uuid() == null) {
            throw new ValidationException("The updates do not define a table");
          }
          return next;
        });
  }

  public static void checkSupported(TableMetadata metadata) {
    if (metadata.formatVersion() > NEWEST_FORMAT) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "format version %d is not supported; the newest is %d",
          metadata.formatVersion(),
          NEWEST_FORMAT);
    } else if (!metadata.encryptionKeys().isEmpty()) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED, "Iceberg's table encryption is not supported");
    }
    // Every listing of columns reads the definition, so one table that has none would break them
    // all.
    fromClient(() -> DefinitionRules.admitted(metadata));
  }

  /** An id at or below the marks that this version never had is another branch's. */
  static void checkIds(TableMetadata base, TableMetadata next) {
    if (!base.schemas().equals(next.schemas())) {
      refuseTaken("field", columnIds(base), columnIds(next), base.lastColumnId());
    }
    if (!base.specs().equals(next.specs()) && next.formatVersion() > 1) {
      refuseTaken(
          "partition field",
          partitionIds(base),
          partitionIds(next),
          base.lastAssignedPartitionId());
    }
  }

  private static void refuseTaken(String kind, Set<Integer> before, Set<Integer> after, int mark) {
    for (int id : after) {
      if (id <= mark && !before.contains(id)) {
        throw new CommitFailedException(
            "The %s id %s has been used before, perhaps on another branch; the next is %s",
            kind, id, mark + 1);
      }
    }
  }

  private static Set<Integer> columnIds(TableMetadata metadata) {
    return metadata.schemas().stream()
        .flatMap(schema -> schema.idToName().keySet().stream())
        .collect(toSet());
  }

  private static Set<Integer> partitionIds(TableMetadata metadata) {
    return metadata.specs().stream()
        .flatMap(spec -> spec.fields().stream())
        .map(PartitionField::fieldId)
        .collect(toSet());
  }

  /** Whether an update takes more than the right to change rows. */
  static boolean redefines(TableMetadata base, TableMetadata next) {
    return next.changes().stream()
        .anyMatch(
            change ->
                change instanceof MetadataUpdate.SetSnapshotRef ref
                    ? !advances(base, next, ref.name())
                    : !(change instanceof MetadataUpdate.AddSnapshot
                        || change instanceof MetadataUpdate.SetStatistics
                        || change instanceof MetadataUpdate.SetPartitionStatistics));
  }

  /** Whether a branch of the table moves only over new snapshots that descend from its head. */
  private static boolean advances(TableMetadata base, TableMetadata next, String name) {
    SnapshotRef before = base.ref(name);
    SnapshotRef after = next.ref(name);
    if (after == null || (before == null && !name.equals(SnapshotRef.MAIN_BRANCH))) {
      return false;
    }
    SnapshotRef same =
        (before == null
                ? SnapshotRef.branchBuilder(after.snapshotId())
                : SnapshotRef.builderFrom(before, after.snapshotId()))
            .build();
    Long id = after.snapshotId();
    // The bound ends a cycle of parents.
    for (int steps = next.changes().size();
        steps > 0 && id != null && base.snapshot(id) == null && next.snapshot(id) != null;
        steps--) {
      id = next.snapshot(id).parentId();
    }
    return same.isBranch()
        && same.equals(after)
        && Objects.equals(id, before == null ? null : before.snapshotId());
  }

  /** A snapshot is judged against its parent, so that must come before it. */
  static void checkSnapshots(TableMetadata base, TableMetadata next, List<Snapshot> added) {

    Set<Long> earlier = new HashSet<>();
    for (Snapshot snapshot : added) {
      Long parent = snapshot.parentId();
      if (base.snapshot(snapshot.snapshotId()) != null || earlier.contains(snapshot.snapshotId())) {
        throw new ValidationException("Snapshot already exists for id: %s", snapshot.snapshotId());
      } else if (parent != null && base.snapshot(parent) == null && !earlier.contains(parent)) {
        throw new CommitFailedException(
            "The parent %s of snapshot %s is not in the table", parent, snapshot.snapshotId());
      }
      if (snapshot.sequenceNumber() > base.lastSequenceNumber() + added.size()) {
        throw new ValidationException(
            "Snapshot %s skips sequence numbers; the last is %s",
            snapshot.snapshotId(), base.lastSequenceNumber());
      }
      checkReadable(next, snapshot);

      earlier.add(snapshot.snapshotId());
    }
  }

  /** Manifests are read by the types of their partition fields, also of columns that are gone. */
  static void checkRemovedSchemas(TableMetadata base, TableMetadata next) {
    if (!next.schemasById().keySet().containsAll(base.schemasById().keySet())) {
      Set<Integer> lost = columnIds(base);
      lost.removeAll(columnIds(next));
      if (next.snapshots().stream()
              .map(Snapshot::schemaId)
              .anyMatch(id -> id != null && !next.schemasById().containsKey(id))
          || next.specs().stream()
              .flatMap(spec -> spec.fields().stream())
              .map(PartitionField::sourceId)
              .anyMatch(lost::contains)) {
        throw new CommitFailedException(
            "A snapshot or a partition spec still needs a schema that would be removed");
      }
    }
  }

  static void checkReadable(TableMetadata metadata, Snapshot snapshot) {
    if (snapshot.schemaId() != null && !metadata.schemasById().containsKey(snapshot.schemaId())) {
      throw new ValidationException(
          "Snapshot %s has schema %s, which the table lacks",
          snapshot.snapshotId(), snapshot.schemaId());
    } else if (metadata.formatVersion() >= 3
        && snapshot.addedRows() != null
        && snapshot.addedRows() > MAX_ADDED_ROWS) {
      throw new ValidationException(
          "Snapshot %s claims more row ids than a commit can take", snapshot.snapshotId());
    } else if (snapshot.timestampMillis() > System.currentTimeMillis() + CLOCK_SKEW.toMillis()) {
      throw new ValidationException(
          "Snapshot %s has a time in the future; check the client's clock", snapshot.snapshotId());
    }
  }

  /** Whether the updates put an empty or unrelated table in this one's place. */
  static boolean replaces(List<MetadataUpdate> updates) {
    return updates.stream()
        .anyMatch(
            update ->
                update instanceof MetadataUpdate.RemoveSnapshotRef removal
                    && removal.name().equals(SnapshotRef.MAIN_BRANCH));
  }

  static List<Snapshot> addedSnapshots(List<MetadataUpdate> updates) {
    return updates.stream()
        .filter(MetadataUpdate.AddSnapshot.class::isInstance)
        .map(update -> ((MetadataUpdate.AddSnapshot) update).snapshot())
        .toList();
  }
}
