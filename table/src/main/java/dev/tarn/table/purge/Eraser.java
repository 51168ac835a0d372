package dev.tarn.table.purge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Bytes;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Tails;
import dev.tarn.catalog.purge.Swap;
import dev.tarn.catalog.purge.TableHistory;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import dev.tarn.table.ProjectionFolder;
import dev.tarn.table.Warehouse;
import dev.tarn.table.cleanup.Leftovers;
import dev.tarn.table.scan.Sources;
import dev.tarn.table.tail.RowSets;
import dev.tarn.table.tail.TailPiece;
import dev.tarn.table.tail.TailRow;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Takes the rows that a selector chooses out of every version of one table. It works beside the
 * table's writers, catches up with them, and holds them off only for its last step.
 */
public final class Eraser {
  private static final int MOST_TRIES = 50;

  private final Warehouse warehouse;
  private final Catalog catalog;
  private final ObjectId table;
  private final Selector selector;
  private final Cancellation cancellation;
  private final Holdings holdings;
  private final Search search;
  private final Excision excision = new Excision();
  private final Successors successors;
  private final List<String> created = new ArrayList<>();
  private final Map<String, Schema> schemas = new HashMap<>();
  private final Set<String> judged = new HashSet<>();
  private final Map<Long, Bytes> pieces = new HashMap<>();
  private long lastPiece;
  private boolean mayHaveLanded;

  /**
   * What was found.
   *
   * @param rows stored copies, of which a row has one for each time that it was updated or
   *     rewritten
   * @param unjudged copies that stay since they have no value for a column that the selector reads
   */
  public record Findings(long rows, long files, long unjudged) {}

  /** The selector's queries must run on the session. */
  public Eraser(
      Warehouse warehouse, DuckSession session, ObjectId table, String name, Selector selector) {
    this.warehouse = warehouse;
    this.catalog = warehouse.catalog();
    this.table = table;
    this.selector = selector;
    this.cancellation = session.cancellation();
    this.holdings = new Holdings(warehouse);
    this.search = new Search(warehouse, session, selector);
    this.successors =
        new Successors(holdings, excision, new StoredRows(warehouse, session, name, created::add));
  }

  /** What {@link #erase} would remove. It changes nothing. */
  public Findings count() {
    TableHistory history = catalog.purges().historyOf(table);
    survey(history, version -> {})
        .forEach((file, gone) -> excision.add(file, gone, Optional.empty()));
    followWithPieces(history);
    return findings();
  }

  /** All or nothing. The old files are then {@linkplain Purges#doomed doomed}, and still there. */
  public Findings erase(long purge) {
    Instant began = catalog.clock().instant();
    Leftovers leftovers = new Leftovers(warehouse, cancellation);
    Draft draft = new Draft(purge, leftovers, began);
    try {
      BranchId busy = new BranchId(1);
      for (int tries = 0; tries < MOST_TRIES; tries++) {
        if (tries < 2
            ? draft.catchUpAndSwap()
            : warehouse.insisting(
                tries + 1, busy, List.of(table), cancellation, draft::catchUpAndSwap)) {
          return findings();
        }
        busy =
            Collections.max(
                    catalog.purges().historyOf(table).stretches(),
                    Comparator.comparingLong(TableHistory.Stretch::last))
                .branch();
      }
      throw new TarnException(
          ErrorCode.OBJECT_IN_USE, "the purge gave way to other commits %d times", MOST_TRIES);
    } finally {
      if (!mayHaveLanded) {
        warehouse.storage().discardAll(created);
      }
    }
  }

  private Findings findings() {
    return new Findings(
        excision.rows(),
        holdings.data().keySet().stream().filter(excision::touches).count(),
        search.unjudged());
  }

  /** The new history, as far as it has been written. */
  private final class Draft {
    private final long purge;
    private final Leftovers leftovers;
    private final Instant began;
    private @Nullable NewVersions written;
    private boolean renumbers;

    Draft(long purge, Leftovers leftovers, Instant began) {
      this.purge = purge;
      this.leftovers = leftovers;
      this.began = began;
    }

    boolean catchUpAndSwap() {
      TableHistory history = catalog.purges().historyOf(table);
      survey(history, version -> leftovers.add(version.metadataFileLocation(), version.location()))
          .forEach(successors::excise);
      successors.followWithDeletes();
      followWithPieces(history);
      NewVersions versions = versions();
      history.stretches().stream()
          .map(TableHistory.Stretch::version)
          .filter(schemas::containsKey)
          .forEach(versions::add);
      versions.finish();
      catalog.derivatives().all().stream()
          .filter(derived -> derived.object().equals(table))
          .forEach(
              derived ->
                  leftovers.add(
                      derived.location(), warehouse.metadata(derived.location()).location()));
      List<String> kept =
          Stream.concat(successors.locations(), versions.documents().stream()).toList();
      Set<String> folders = new HashSet<>(leftovers.folders());
      folders.add(ProjectionFolder.parentIn(warehouse.storage()));
      warehouse.newFiles().requireWithinGrace(began);
      Swap swap =
          new Swap(
              purge,
              history,
              versions.versions(),
              pieces,
              leftovers.without(kept),
              folders,
              excision.rows(),
              warehouse
                  .newFiles()
                  .guarding(created.stream().filter(Set.copyOf(kept)::contains).toList()));
      mayHaveLanded = true;
      mayHaveLanded = swap.apply(catalog.purges(), versions.documents().size());
      return mayHaveLanded;
    }

    private NewVersions versions() {
      if (written == null || renumbers != successors.replaceData()) {
        warehouse.storage().discardAll(catalog.purges().dropDrafts(purge));
        renumbers = successors.replaceData();
        written = new NewVersions(warehouse, purge, successors, created::add);
      }
      return written;
    }
  }

  /** Takes in the versions that are new, and gives the rows that go from their new files. */
  private Map<String, RoaringBitmap> survey(TableHistory history, Consumer<TableMetadata> action) {
    for (TableHistory.Stretch stretch : history.stretches()) {
      cancellation.check();
      // A tombstone goes on naming a version that clean-up has taken.
      if (!schemas.containsKey(stretch.version()) && catalog.hasDocument(stretch.version())) {
        TableMetadata version = warehouse.metadata(stretch.version());
        holdings.add(stretch, version);
        action.accept(version);
        schemas.put(stretch.version(), version.schema());
      }
    }
    return search.inFiles(
        holdings.data().values().stream()
            .filter(held -> judged.add(held.file().location()))
            .toList());
  }

  /** A piece names only files and pieces that are no later than itself. */
  private void followWithPieces(TableHistory history) {
    List<TableHistory.Stretch> readable =
        history.stretches().stream()
            .filter(stretch -> schemas.containsKey(stretch.version()))
            .toList();
    for (List<Tails.Piece> page = nextPieces(history);
        !page.isEmpty();
        page = nextPieces(history)) {
      Map<Optional<TableHistory.Stretch>, List<TailRow>> rows = new HashMap<>();
      for (Tails.Piece piece : page) {
        Optional<TableHistory.Stretch> own = stretchOf(piece.commit(), readable);
        if (own.filter(stretch -> selector.spares(stretch.branch(), piece.commit())).isEmpty()) {
          rows.computeIfAbsent(own, unused -> new ArrayList<>())
              .addAll(TailPiece.read(piece).rowsAt(piece.commit()));
        }
      }
      rows.forEach(
          (stretch, some) ->
              inTail(stretch, readable, some)
                  .forEach((source, gone) -> excision.add(source, gone, Optional.of(source))));
      for (Tails.Piece piece : page) {
        TailPiece old = TailPiece.read(piece);
        Optional.of(old.reducedTo(excision.applyTo(old, piece.commit())))
            .filter(left -> !left.equals(old))
            .ifPresent(left -> pieces.put(piece.commit(), left.bytes()));
      }
      lastPiece = page.get(page.size() - 1).commit();
    }
  }

  private List<Tails.Piece> nextPieces(TableHistory history) {
    return catalog.tails().after(table, lastPiece).stream()
        .filter(piece -> piece.commit() <= history.lastCommit())
        .toList();
  }

  /** A stretch in whose time the piece was added, or else the first after it. */
  private static Optional<TableHistory.Stretch> stretchOf(
      long commit, List<TableHistory.Stretch> stretches) {
    return stretches.stream().filter(stretch -> stretch.last() >= commit).findFirst();
  }

  private Map<String, RoaringBitmap> inTail(
      Optional<TableHistory.Stretch> own, List<TableHistory.Stretch> all, List<TailRow> rows) {
    if (rows.isEmpty() || own.isEmpty()) {
      // Without a version, nobody can read them.
      return RowSets.of(rows);
    }
    Map<String, RoaringBitmap> found = new HashMap<>();
    // Each row says which columns it was written under. Later versions read it with theirs.
    rows.stream()
        .collect(groupingBy(row -> row.cells().fieldIds()))
        .forEach(
            (ids, alike) -> {
              Set<Types.StructType> shapes =
                  all.stream()
                      .filter(stretch -> stretch.last() >= own.get().first())
                      .map(stretch -> requireNonNull(schemas.get(stretch.version())).asStruct())
                      .filter(schema -> ids.stream().anyMatch(id -> schema.field(id) != null))
                      .collect(toCollection(LinkedHashSet::new));
              search
                  .in(
                      warehouse.metadata(own.get().version()),
                      new Shapes(shapes).storing(ids),
                      new Sources(List.of(), alike))
                  .forEach(
                      (source, gone) ->
                          found.merge(source, gone, (one, other) -> RoaringBitmap.or(one, other)));
            });
    return found;
  }
}
