package dev.tarn.table.merge;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.BranchOptions;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.Tails;
import dev.tarn.catalog.ancestry.Point;
import dev.tarn.catalog.ancestry.Stretch;
import dev.tarn.catalog.retention.Reading;
import dev.tarn.common.Cancellation;
import dev.tarn.duck.DuckSession;
import dev.tarn.table.TemporaryObjects;
import dev.tarn.table.Transaction;
import dev.tarn.table.Warehouse;
import dev.tarn.table.tail.Moves;
import dev.tarn.table.tail.TailPiece;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** What one statement's comparisons and merges work with. Closing removes what they left behind. */
public final class Workspace implements AutoCloseable {
  private final Warehouse warehouse;
  private final Reading reading;
  private final DuckSession session;
  private final Filler filler;
  private final Map<List<Point>, List<Stretch>> routes = new HashMap<>();
  private final List<String> tables = new ArrayList<>();
  private final List<Transaction> imagined = new ArrayList<>();

  /** {@code reading} began before any snapshot that is compared was resolved. */
  public Workspace(Warehouse warehouse, Reading reading, DuckSession session, Filler filler) {
    this.warehouse = warehouse;
    this.reading = reading;
    this.session = session;
    this.filler = filler;
    reading.lookElsewhere();
  }

  Warehouse warehouse() {
    return warehouse;
  }

  Catalog catalog() {
    return warehouse.catalog();
  }

  Reading reading() {
    return reading;
  }

  DuckSession session() {
    return session;
  }

  Filler filler() {
    return filler;
  }

  Cancellation cancellation() {
    return session.cancellation();
  }

  /**
   * What upkeep recorded of a table on its way from one side to another, as far as that is
   * retained.
   */
  List<Moves> moves(ObjectId table, Side from, Side to) {
    return routes
        .computeIfAbsent(
            List.of(Point.of(to.snapshot()), Point.of(from.snapshot())),
            ends -> route(ends.get(1), to.snapshot()))
        .stream()
        .flatMap(
            stretch ->
                catalog()
                    .tails()
                    .ofUpkeep(
                        stretch.branch(),
                        table,
                        new CommitId(stretch.after()),
                        new CommitId(stretch.last()))
                    .stream())
        .sorted(Comparator.comparingLong(Tails.Piece::commit))
        .map(piece -> TailPiece.read(piece).moves())
        .toList();
  }

  private List<Stretch> route(Point from, CatalogSnapshot to) {
    Set<BranchId> line = to.line().stream().map(Stretch::branch).collect(toSet());
    return catalog().ancestry().compare(Point.of(to), from).ahead().stream()
        .filter(stretch -> line.contains(stretch.branch()))
        .toList();
  }

  /** Keeps a query's rows, until {@link #forget}, in a table whose name it returns. */
  String keep(String sql) {
    // Random, since DuckDB also takes a string for a table's name, and a string can hold anything.
    String name = "__tarn_merge_" + Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
    session.execute("CREATE TEMP TABLE " + name + " AS " + sql);
    tables.add(name);
    return "temp.main." + name;
  }

  long count(String table) {
    return session.list("SELECT count(*) FROM " + table, row -> row.getLong(1)).get(0);
  }

  void forget() {
    tables.forEach(name -> session.execute("DROP TABLE temp.main." + name));
    tables.clear();
  }

  /** A transaction over a past commit, which is never committed. */
  Transaction imagine(CatalogSnapshot start) {
    Transaction transaction =
        new Transaction(
            warehouse,
            new Ref(
                "",
                Optional.of(start.branch()),
                start.commit(),
                "",
                Instant.EPOCH,
                BranchOptions.NONE),
            new TemporaryObjects(warehouse));
    imagined.add(transaction);
    return transaction;
  }

  @Override
  public void close() {
    imagined.forEach(Transaction::rollback);
  }
}
