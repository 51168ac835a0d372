package dev.tarn.engine.sources;

import static java.util.Objects.requireNonNull;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.guard.Guards;
import dev.tarn.catalog.sources.RemoteObjects;
import dev.tarn.catalog.sources.SourceCatalog;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.Inflow;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.govern.LostColumns;
import dev.tarn.federation.RemoteTable;
import dev.tarn.federation.Visit;
import dev.tarn.table.schema.RemoteShape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntPredicate;

/** The sources that one run of a statement uses, and their tables as it has seen them. */
public final class SourceVisits implements AutoCloseable {
  private final Context context;
  private final RollCall rollCall;
  private final List<Inflow> streams = new CopyOnWriteArrayList<>();
  private final Map<ObjectId, Visit> visits = new ConcurrentHashMap<>();
  private final Map<List<Object>, Entry> present = new HashMap<>();
  private final Map<Entry, Seen> seen = new HashMap<>();

  /** One version of a source's table. */
  public record Seen(SourceCatalog catalog, String schema, Visit visit, RemoteTable table) {}

  public SourceVisits(Context context) {
    this.context = context;
    this.rollCall = new RollCall(context);
  }

  public RollCall rollCall() {
    return rollCall;
  }

  boolean uses(SourceCatalog catalog) {
    return visits.containsKey(catalog.id());
  }

  /** The caller has checked that the user may make the server call the source. */
  public Visit of(SourceCatalog catalog) {
    return visits.computeIfAbsent(
        catalog.id(),
        unused ->
            context
                .lake()
                .connectors()
                .visit(
                    catalog,
                    Sources.optionsOf(context.lake().keys(), context.rules(), catalog),
                    context.cancellation()));
  }

  /**
   * A table as the transaction has changed it, or else as the source has it, which is asked once in
   * a statement. The caller has checked the user's right.
   */
  public Optional<Entry> find(SourceCatalog catalog, String schema, String name) {
    Optional<Entry> own = new HostedTables(context).changed(catalog, schema, name);
    return own.isPresent() ? own.filter(Entry::live) : committed(catalog, schema, name);
  }

  private Optional<Entry> committed(SourceCatalog catalog, String schema, String name) {
    List<Object> key = List.of(catalog.id(), schema, name);
    if (!present.containsKey(key)) {
      Visit visit = of(catalog);
      context
          .lake()
          .connectors()
          .noting(catalog, () -> visit.table(schema, name))
          .ifPresent(
              table -> present.put(key, numbered(new Seen(catalog, schema, visit, table), name)));
    }
    return Optional.ofNullable(present.get(key));
  }

  private Entry numbered(Seen table, String name) {
    RemoteShape.Sight sight = sightOf(table.table());
    Entry schema = objects().schema(table.catalog().id(), table.schema());
    IntPredicate ruled =
        field ->
            objects()
                .find(schema.id(), name)
                .filter(
                    known -> LostColumns.wouldMiss(Guards.of(context.rules(), known.id()), field))
                .isPresent();
    Entry entry = objects().table(schema, name, last -> RemoteShape.of(last, sight, ruled));
    sight.identity().ifPresent(identity -> objects().identify(entry, identity));
    seen.put(entry, table);
    return entry;
  }

  private static RemoteShape.Sight sightOf(RemoteTable table) {
    return new RemoteShape.Sight(table.identity(), table.columns(), table::identityOf);
  }

  /** A table that a view or a rule has bound, with the columns that the source has now. */
  public Entry live(Entry table) {
    return seen.containsKey(table) ? table : lookUp(table, this::find);
  }

  private interface Finder {
    Optional<Entry> find(SourceCatalog catalog, String schema, String name);
  }

  private Entry lookUp(Entry table, Finder finder) {
    RemoteObjects.Address address = objects().addressOf(table);
    return context.rules().whole().all(SourceCatalog.BOOK).values().stream()
        .filter(catalog -> catalog.id().equals(address.catalog()))
        .findAny()
        .flatMap(catalog -> finder.find(catalog, address.schema(), address.table()))
        .orElseThrow(() -> Names.missing(new Name(address.parts(), -1)));
  }

  /** An earlier version of a table. */
  public Entry at(Entry table, RemoteTable.Version version) {
    Entry latest = live(table);
    Seen now = behind(latest);
    RemoteTable past =
        now.table()
            .at(version)
            .orElseThrow(
                () ->
                    new TarnException(
                            ErrorCode.NOT_SUPPORTED,
                            "catalog \"%s\" keeps no versions of table \"%s\"",
                            now.catalog().name(),
                            table.name())
                        .withHint("Catalogs of the kinds iceberg and delta do."));
    Entry entry =
        table.withVersion(RemoteShape.at(latest.version(), sightOf(past), version.toString()));
    seen.put(entry, new Seen(now.catalog(), now.schema(), now.visit(), past));
    return entry;
  }

  /** For an entry that this has given. The transaction's own changes are not in it. */
  public Seen behind(Entry table) {
    return requireNonNull(
        seen.get(seen.containsKey(table) ? table : lookUp(table, this::committed)));
  }

  private RemoteObjects objects() {
    return context.lake().catalog().remoteObjects();
  }

  /** Notes rows that a query reads as they come, which must end before their visit does. */
  public void streaming(Inflow rows) {
    streams.add(rows);
  }

  /** The statement's result is on its way, and a slow client should hold no more than it must. */
  public void keepOnlyForStream() {
    if (streams.isEmpty()) {
      close();
    } else {
      // A client that has stopped reading may never come back to end the statement.
      context.cancellation().whenStopped(this::close);
    }
  }

  /** Any thread may call it. */
  @Override
  public void close() {
    streams.forEach(Inflow::close);
    for (ObjectId catalog : List.copyOf(visits.keySet())) {
      Optional.ofNullable(visits.remove(catalog)).ifPresent(Visit::close);
    }
  }
}
