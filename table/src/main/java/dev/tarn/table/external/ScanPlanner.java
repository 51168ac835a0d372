package dev.tarn.table.external;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.common.TarnException;
import dev.tarn.table.CallingThread;
import dev.tarn.table.Warehouse;
import dev.tarn.table.storage.DraftOperations;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.IncrementalAppendScan;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.requests.PlanTableScanRequest;
import org.apache.iceberg.rest.requests.PlanTableScanRequestParser;
import org.apache.iceberg.util.SnapshotUtil;

/** Plans scans for engines. The same version and request give the same tasks in the same order. */
public final class ScanPlanner {
  private static final int CACHED_TASKS = 100_000;

  private final Warehouse warehouse;
  private final Cache<Plan, List<FileScanTask>> plans =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .expireAfterAccess(Duration.ofMinutes(1))
          .maximumWeight(CACHED_TASKS)
          .<Plan, List<FileScanTask>>weigher((plan, tasks) -> 100 + tasks.size())
          .build();

  /** A request to scan a version, which is the location of a committed metadata file. */
  public record Plan(String version, String requestJson, boolean superuser) {}

  public ScanPlanner(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  public List<FileScanTask> tasks(Plan plan) {
    List<FileScanTask> tasks = plans.getIfPresent(plan);
    if (tasks == null) {
      tasks = Updates.fromClient(() -> plan(plan));
      plans.put(plan, tasks);
    }
    return tasks;
  }

  private List<FileScanTask> plan(Plan plan) {
    PlanTableScanRequest request = PlanTableScanRequestParser.fromJson(plan.requestJson());
    // Parsed anew, since snapshots keep what they read, and this may read what has no copy.
    TableMetadata metadata =
        TableMetadataParser.fromJson(
            plan.version(), new String(warehouse.documents().json(plan.version()), UTF_8));
    ForeignFiles files = new ForeignFiles(warehouse);
    Confinement confinement =
        new Confinement(warehouse.storage(), metadata.location(), plan.superuser());
    org.apache.iceberg.Table table = new DraftOperations(metadata, files).table();
    if (request.startSnapshotId() != null) {
      IncrementalAppendScan scan =
          table
              .newIncrementalAppendScan()
              .fromSnapshotExclusive(request.startSnapshotId())
              .toSnapshot(request.endSnapshotId());
      SnapshotUtil.ancestorsBetween(
              request.endSnapshotId(), request.startSnapshotId(), metadata::snapshot)
          .forEach(snapshot -> confine(snapshot, files, confinement));
      return tasksOf(scan, request);
    }
    Snapshot snapshot =
        request.snapshotId() == null
            ? metadata.currentSnapshot()
            : metadata.snapshot(request.snapshotId());
    if (snapshot == null && request.snapshotId() != null) {
      throw new ValidationException("Cannot find snapshot with ID %s", request.snapshotId());
    } else if (snapshot == null) {
      return tasksOf(table.newScan(), request);
    }
    confine(snapshot, files, confinement);
    if (request.useSnapshotSchema()) {
      return tasksOf(table.newScan().useSnapshot(snapshot.snapshotId()), request);
    }
    // The library reads a snapshot under today's schema only as the head of a branch.
    TableMetadata head =
        TableMetadata.buildFrom(metadata)
            .setRef(
                SnapshotRef.MAIN_BRANCH, SnapshotRef.branchBuilder(snapshot.snapshotId()).build())
            .build();
    return tasksOf(new DraftOperations(head, files).table().newScan(), request);
  }

  // The past of a registered table has no copies, so a writer may have changed it since.
  private static void confine(Snapshot snapshot, ForeignFiles files, Confinement confinement) {
    if (!files.hasCopy(ManifestLists.locationOf(snapshot))) {
      snapshot
          .allManifests(files)
          .forEach(manifest -> confinement.check("manifest", manifest.path()));
    }
  }

  private static <S extends org.apache.iceberg.Scan<S, FileScanTask, ?>> List<FileScanTask> tasksOf(
      S whole, PlanTableScanRequest request) {
    S scan = whole.caseSensitive(request.caseSensitive()).planWith(CallingThread.EXECUTOR);
    scan = request.select() == null ? scan : scan.select(request.select());
    scan = request.filter() == null ? scan : scan.filter(request.filter());
    scan = request.statsFields() == null ? scan : scan.includeColumnStats(request.statsFields());
    List<FileScanTask> tasks = new ArrayList<>();
    try (CloseableIterable<FileScanTask> planned = scan.planFiles()) {
      planned.forEach(tasks::add);
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not plan the scan");
    }
    tasks.sort(Comparator.comparing(task -> task.file().location()));
    return List.copyOf(tasks);
  }
}
