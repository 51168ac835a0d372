package dev.tarn.table.external;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Change;
import dev.tarn.catalog.CommitOutcome;
import dev.tarn.catalog.CommitRequest;
import dev.tarn.catalog.Effect;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.OperationId;
import dev.tarn.catalog.TailChange;
import dev.tarn.catalog.TailRef;
import dev.tarn.catalog.retention.Custody;
import dev.tarn.table.Warehouse;
import dev.tarn.table.cleanup.NewFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One attempt at a commit on another engine's behalf. Nothing is stored until {@link #publish}. */
public final class Submission {
  private final Warehouse warehouse;
  private final List<Change> changes = new ArrayList<>();
  private final Map<String, byte[]> written = new HashMap<>();
  private final List<Attachment> attachments = new ArrayList<>();
  private final List<Runnable> whenApplied = new ArrayList<>();
  private final Map<String, Predicate<String>> named = new HashMap<>();
  private final ForeignFiles files;
  private final LocalSync local;

  public Submission(Warehouse warehouse) {
    this.warehouse = warehouse;
    this.files = new ForeignFiles(warehouse);
    this.local = new LocalSync(warehouse.storage());
  }

  public void add(Change change) {
    changes.add(change);
  }

  /**
   * For a change of an object's name or existence, which takes a table's tail along however it
   * grows.
   */
  public void addWithAnyTail(Entry before, Entry after) {
    add(
        Change.of(Optional.of(before), after)
            .with(Effect.ROWS, TailChange.tolerating(TailChange.Tolerance.ANYTHING)));
  }

  public void attach(Attachment attachment) {
    attachments.add(attachment);
  }

  /**
   * Has the commit rejected if another changes this object first.
   *
   * @param onRows whether a change to its tail counts
   */
  public void relyOn(Entry entry, boolean onRows) {
    if (changedObjects().contains(entry.id())) {
      return;
    }
    if (onRows) {
      add(Change.of(Optional.of(entry), entry));
    } else {
      addWithAnyTail(entry, entry);
    }
  }

  public boolean isEmpty() {
    return changes.isEmpty();
  }

  public Entry newEntry(Entry.Kind kind, ObjectId parent, String name) {
    return new Entry(warehouse.catalog().newObjectId(), kind, parent, name, "", false);
  }

  /** The existing objects that it changes. */
  public List<ObjectId> changedObjects() {
    return changes.stream().flatMap(change -> change.before().stream()).map(Entry::id).toList();
  }

  /** The objects as they will be, the new ones included. */
  public List<Entry> entries() {
    return changes.stream().map(Change::after).toList();
  }

  ForeignFiles files() {
    return files;
  }

  void arrived(String tableFolder, String location) {
    local.add(tableFolder, location);
  }

  /**
   * Notes a file that the commit puts to use, and that clean-up must not have taken.
   *
   * @param committed is asked if the file is older than the grace period
   */
  void names(String location, Predicate<String> committed) {
    named.put(location, committed);
  }

  void write(String location, byte[] content) {
    written.put(location, content);
  }

  void whenApplied(Runnable action) {
    whenApplied.add(action);
  }

  private void guardFiles() {
    NewFiles newFiles = warehouse.newFiles();
    // The manifests that were just read from storage are there, and are younger than their files.
    newFiles.requirePresent(
        named.keySet().stream()
            .filter(location -> !files.withoutCopy().containsKey(location))
            .toList(),
        location -> requireNonNull(named.get(location)).test(location));
    attachments.add(
        newFiles.guarding(
            Stream.of(named.keySet(), written.keySet(), files.withoutCopy().keySet(), newVersions())
                .flatMap(Set::stream)
                .toList()));
  }

  /**
   * A file that is registered as it lies was neither written nor, if it has a copy, read from
   * storage.
   */
  private Set<String> newVersions() {
    return changes.stream()
        .filter(change -> change.after().kind() != Entry.Kind.SCHEMA)
        .filter(
            change ->
                change
                    .before()
                    .filter(old -> old.version().equals(change.after().version()))
                    .isEmpty())
        .map(change -> change.after().version())
        .collect(toSet());
  }

  NewFiles newFiles() {
    return warehouse.newFiles();
  }

  /** Lets clean-up into a folder that a superuser chose for a new table or view. */
  void give(String location) {
    custody(location, Optional.of(warehouse.storage().rootLocation()));
  }

  /** Keeps clean-up out of the folder of a table or view that another catalog made. */
  void borrow(String location) {
    custody(location, Optional.empty());
  }

  private void custody(String location, Optional<String> givenAt) {
    String folder = warehouse.storage().canonical(location);
    if (warehouse.storage().madeFolderOf(folder).isEmpty()) {
      attach(new Custody(folder, givenAt));
    }
  }

  /** Only Tarn's own new files go after a rejection. The engine's are the engine's to remove. */
  public CommitOutcome publish(BranchId branch, String author, String message) {
    stamp(branch);
    Map<String, byte[]> documents = new HashMap<>(files.withoutCopy());
    documents.putAll(written);
    boolean mayHaveLanded = false;
    try {
      local.syncAndWrite(written);
      guardFiles();
      mayHaveLanded = true;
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
                      documents,
                      attachments));
      mayHaveLanded = !(outcome instanceof CommitOutcome.Rejected);
      if (outcome instanceof CommitOutcome.Applied) {
        whenApplied.forEach(Runnable::run);
      }
      return outcome;
    } finally {
      if (!mayHaveLanded) {
        warehouse.storage().discardAll(written.keySet());
      }
    }
  }

  private void stamp(BranchId branch) {
    warehouse.stamps().expect(branch, entries().stream());
    for (Change change : changes) {
      Entry table = change.after();
      if (table.kind() == Entry.Kind.TABLE) {
        TailRef tail = change.effect() == Effect.REPLACED ? TailRef.NONE : table.tail();
        written.computeIfPresent(
            table.version(),
            (location, json) -> warehouse.stamps().of(branch, table, tail).onto(json));
      }
    }
  }
}
