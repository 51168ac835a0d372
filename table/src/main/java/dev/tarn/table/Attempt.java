package dev.tarn.table;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Change;
import dev.tarn.catalog.CommitOutcome;
import dev.tarn.catalog.CommitRequest;
import dev.tarn.catalog.OperationId;
import dev.tarn.table.storage.Documents;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * One try at a commit, with the files that were written for it. Closing removes them, unless it may
 * have landed.
 */
final class Attempt implements AutoCloseable {
  static final int MOST = 200;
  private static final long MAX_PAUSE_MILLIS = 100;

  private final Warehouse warehouse;
  private final Optional<BranchId> onto;
  private final Documents.Batch documents;
  private final List<String> files = new ArrayList<>();
  private final List<String> carried = new ArrayList<>();
  private boolean mayHaveLanded;

  /** For files that no commit of this lake will name. */
  Attempt(Warehouse warehouse) {
    this(warehouse, Optional.empty());
  }

  Attempt(Warehouse warehouse, Optional<BranchId> onto) {
    this.warehouse = warehouse;
    this.onto = onto;
    this.documents = warehouse.documents().batch();
  }

  /**
   * Lets rivals get out of step. The first loss is the usual one to a commit that has just landed.
   */
  static void pauseAfter(int lost) {
    if (lost > 1) {
      long pause = ThreadLocalRandom.current().nextLong(Math.min(MAX_PAUSE_MILLIS, 5L * lost));
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pause));
    }
  }

  byte[] stamped(Table table, byte[] json) {
    return onto.map(branch -> warehouse.stamps().of(branch, table).onto(json)).orElse(json);
  }

  Documents.Batch documents() {
    return documents;
  }

  /** Learns of a file before it exists. */
  void created(String location) {
    files.add(location);
  }

  /** Learns of a new file that was written before this try, and outlasts it. */
  void carries(String location) {
    carried.add(location);
  }

  List<String> files() {
    return List.copyOf(files);
  }

  boolean mayHaveLanded() {
    return mayHaveLanded;
  }

  /**
   * Makes its documents durable. From here, only a rejection proves that nothing names its files.
   */
  void keep() {
    Map<String, byte[]> written = documents.written();
    if (!written.isEmpty()) {
      files.addAll(written.keySet());
      warehouse.storage().writeAll(written);
    }
    mayHaveLanded = true;
  }

  CommitOutcome commit(
      BranchId branch,
      String author,
      String message,
      List<Change> changes,
      List<Attachment> attachments) {
    List<Attachment> guarded = new ArrayList<>(attachments);
    List<String> named =
        Stream.of(carried, files, documents.written().keySet())
            .flatMap(Collection::stream)
            .toList();
    if (!named.isEmpty()) {
      guarded.add(warehouse.newFiles().guarding(named));
    }
    keep();
    CommitOutcome outcome =
        warehouse
            .catalog()
            .commit(
                new CommitRequest(
                    OperationId.random(),
                    branch,
                    author,
                    message,
                    changes,
                    documents.all(),
                    guarded));
    mayHaveLanded = !(outcome instanceof CommitOutcome.Rejected);
    return outcome;
  }

  @Override
  public void close() {
    if (!mayHaveLanded) {
      files.forEach(warehouse.storage()::deleteFile);
    }
  }

  /** For a commit that went to another catalog, and surely did not land. */
  void rejected() {
    mayHaveLanded = false;
  }
}
