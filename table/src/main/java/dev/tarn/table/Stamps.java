package dev.tarn.table;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.TailRef;
import dev.tarn.table.storage.Stamp;
import dev.tarn.table.tail.TailRow;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** Makes the {@link Stamp} of each metadata file that a commit writes. */
public final class Stamps {
  private static final BranchId MAIN = new BranchId(1);

  private final Catalog catalog;
  private final AtomicReference<Instant> last = new AtomicReference<>(Instant.EPOCH);

  /** Another node's renaming of a schema shows a little later, which spares each commit a query. */
  private final Cache<ObjectId, String> schemas =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumSize(10_000)
          .expireAfterWrite(Duration.ofMinutes(10))
          .build();

  Stamps(Catalog catalog) {
    this.catalog = catalog;
  }

  /** Takes the objects that a commit is about to make, rename or change. */
  public void expect(BranchId branch, Stream<Entry> entries) {
    entries
        .filter(entry -> entry.kind() == Entry.Kind.SCHEMA && branch.equals(MAIN))
        .forEach(schema -> schemas.put(schema.id(), schema.name()));
  }

  public Stamp of(BranchId branch, Entry table, TailRef tail) {
    return of(branch, table, tail, tail.lastRemoval());
  }

  Stamp of(BranchId branch, Table table) {
    ChangeSet changes = table.changes();
    boolean takesFromTail =
        changes.reach() == ChangeSet.Reach.REPLACEMENT
            || changes.removed().keySet().stream().anyMatch(TailRow::isSource);
    return of(
        branch,
        table.entry(),
        table.tailRef(),
        takesFromTail ? Stamp.THIS_COMMIT : table.tailRef().lastRemoval());
  }

  private Stamp of(BranchId branch, Entry table, TailRef tail, long removal) {
    boolean onMain = branch.equals(MAIN) && !table.isInternal();
    Instant now = Instant.now();
    return new Stamp(
        onMain ? schemaName(table.parent()) : "",
        table.name(),
        onMain,
        last.updateAndGet(before -> now.isAfter(before) ? now : before.plusNanos(1)),
        Optional.of(tail.since()).filter(unused -> !tail.isEmpty()),
        tail.isEmpty() ? 0 : removal);
  }

  private String schemaName(ObjectId schema) {
    return schemas.get(
        schema,
        unused ->
            catalog
                .refs()
                .find(MAIN)
                .flatMap(main -> catalog.at(main.commit()).entry(schema))
                .map(Entry::name)
                .orElse(""));
  }
}
