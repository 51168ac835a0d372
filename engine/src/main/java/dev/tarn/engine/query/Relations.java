package dev.tarn.engine.query;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.DuckTypes;
import dev.tarn.duck.Fallible;
import dev.tarn.duck.plan.Demand;
import dev.tarn.duck.plan.Filter;
import dev.tarn.duck.plan.Planner;
import dev.tarn.engine.Lake;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.SystemRelation;
import dev.tarn.engine.diff.Compared;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.table.HostedTable;
import dev.tarn.table.Table;
import dev.tarn.table.changes.Changes;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The temporary views and tables through which one pipeline's queries read. A table's view is at
 * first only its shape, and gets its files once the whole query is there to prune them.
 */
final class Relations implements AutoCloseable {
  private final Context context;
  private final DuckSession session;

  private final RelationGraph graph = new RelationGraph();
  private final Barriers barriers;
  private final ShownTables shownTables;
  private final RemoteReads remote;
  private final Map<String, String> uncopied = new HashMap<>();
  private final Map<String, Relation> byName = new HashMap<>();
  private final List<TableRead> tables = new ArrayList<>();
  private final Map<String, Feed> unopened = new HashMap<>();
  private final List<Changes.Opened> feeds = new ArrayList<>();
  private final List<Compared> comparisons = new ArrayList<>();
  private final Map<String, SystemRelation> unfilled = new LinkedHashMap<>();

  /**
   * A view or table of the connection.
   *
   * @param columns as the dialect should see them
   * @param fullName the name by which a query's expressions know it
   */
  record Relation(String name, List<Column> columns, List<String> fullName) {
    Relation knownAs(String schema, String table) {
      return new Relation(name, columns, List.of(Lake.DATABASE, schema, table));
    }

    Relation knownAs(List<String> parts) {
      return new Relation(name, columns, parts);
    }

    Relation knownAs(String function) {
      return new Relation(name, columns, List.of(function));
    }
  }

  private record Feed(Changes changes, List<TableColumn> columns, boolean remote) {}

  Relations(Context context, DuckSession session) {
    this.context = context;
    this.session = session;
    this.shownTables = new ShownTables(context, graph);
    this.barriers = new Barriers(context, graph);
    this.remote = new RemoteReads(context, session, this, graph);
  }

  /** A relation that a command made for its own SQL. No user's SQL can guess its name. */
  Optional<Relation> named(String name) {
    return Optional.ofNullable(byName.get(name));
  }

  /** Lets a command's SQL qualify the relation's columns as those of this table. */
  void standFor(String name, Entry table) {
    byName.computeIfPresent(
        name,
        (unused, relation) -> relation.knownAs(context.names().schemaOf(table), table.name()));
  }

  DuckSession session() {
    return session;
  }

  ShownTables shownTables() {
    return shownTables;
  }

  Barriers barriers() {
    return barriers;
  }

  List<TableRead> tables() {
    return tables;
  }

  RemoteReads remote() {
    return remote;
  }

  /** The rows of a table of any catalog. */
  Relation rows(Table table, List<TableColumn> columns, TableRead.Exposure exposure) {
    if (!table.entry().isRemote() || table instanceof HostedTable) {
      return table(table, columns, false, exposure).relation();
    }
    List<Column> shown = shown(columns);
    requireSome(shown, table);
    Relation relation = add(shown, shown, Optional.empty());
    defineShape(relation);
    remote.add(new RemoteRead(relation, table, columns, exposure));
    return shownTables.add(Restriction.none(table), columns, relation);
  }

  TableRead table(
      Table table, List<TableColumn> columns, boolean withIdentity, TableRead.Exposure exposure) {
    List<Column> shown = shown(columns);
    if (withIdentity) {
      shown.addAll(
          List.of(
              new Column(Scan.ROW, SqlType.Simple.BIGINT),
              new Column(Scan.ROW_ID, SqlType.Simple.BIGINT)));
    }
    requireSome(shown, table);
    TableRead read =
        new TableRead(add(shown, shown, Optional.empty()), table, columns, withIdentity, exposure);
    tables.add(read);
    shownTables.add(Restriction.none(table), columns, read.relation());
    // With one file there is nothing to choose, and DuckDB prunes within it.
    Optional<Demand> atHand = table.dataFileCount() <= 1 ? table.atHand(columns) : Optional.empty();
    if (atHand.isPresent()) {
      open(read, () -> Filter.ALL, atHand.get());
    } else {
      defineShape(read.relation());
    }
    return read;
  }

  static void requireSome(List<Column> columns, Table table) {
    if (columns.isEmpty()) {
      throw new TarnException(
          ErrorCode.UNDEFINED_COLUMN,
          "table \"%s\" has none of the columns that a view reads",
          table.entry().name());
    }
  }

  /** A table's changes, of which {@code columns} are shown. */
  Relation changes(Changes changes, List<TableColumn> columns, Table table) {
    List<Column> shown = shown(columns);
    for (Column own : changes.own().columns()) {
      if (shown.stream().anyMatch(column -> column.name().equalsIgnoreCase(own.name()))) {
        throw new TarnException(
                ErrorCode.DUPLICATE_COLUMN,
                "%s adds the column \"%s\", which table \"%s\" has already",
                changes.own().function(),
                own.name(),
                table.entry().name())
            .withHint("Rename the table's column.");
      }
      shown.add(own);
    }
    Relation relation = add(shown, shown, Optional.empty());
    defineShape(relation);
    unopened.put(relation.name(), new Feed(changes, columns, table.isRemote()));
    return shownTables.add(Restriction.none(table), columns, relation);
  }

  /** A comparison that lasts as long as the relations that read it. */
  Compared compare(CatalogSnapshot target, CatalogSnapshot source) {
    Compared compared = new Compared(context, target, source);
    comparisons.add(compared);
    return compared;
  }

  private static List<Column> shown(List<TableColumn> columns) {
    return columns.stream()
        .map(
            column ->
                column.type() instanceof SqlType.Other
                    ? new Column(column.name(), SqlType.Simple.TEXT)
                    : column.column())
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private void defineShape(Relation relation) {
    defineView(relation.name(), shapeSql(relation.columns()));
  }

  /** One row of NULLs. */
  static String shapeSql(List<Column> columns) {
    return columns.stream()
        .map(
            column ->
                "CAST(NULL AS "
                    + (column.type() instanceof SqlType.Other
                        ? "VARCHAR"
                        : DuckTypes.sql(column.type()))
                    + ") AS "
                    + Quoting.identifier(column.name()))
        .collect(joining(", ", "SELECT ", ""));
  }

  Relation view(Query query, List<String> names) {
    List<Column> result = query.viewColumns();
    List<Column> columns =
        IntStream.range(0, names.size())
            .mapToObj(i -> new Column(names.get(i), result.get(i).type()))
            .toList();
    return view(query.sqlNamed(names), columns);
  }

  Relation view(String sql, List<Column> columns) {
    Relation relation = add(columns, columns, Optional.of(sql));
    defineView(relation.name(), sql);
    return relation;
  }

  /** A view that applies rules to {@code raw}. If it {@code filters} rows, it is a barrier. */
  Relation governed(String sql, List<Column> columns, String raw, boolean filters) {
    Relation relation = add(columns, columns, Optional.of(sql));
    session.execute(
        "CREATE TEMP " + (filters ? "SECURE VIEW " : "VIEW ") + relation.name() + " AS " + sql);
    barriers.add(relation.name(), raw, filters);
    return relation;
  }

  /**
   * A temporary table that gets a query's rows when it is first read, and so shares no plan with
   * it.
   */
  Relation copied(String sql, List<Column> columns) {
    Relation relation = stage(columns, columns);
    uncopied.put(relation.name(), sql);
    return relation;
  }

  /** An empty temporary table. */
  Relation stage(List<Column> columns, List<Column> stored) {
    Relation relation = add(columns, stored, Optional.empty());
    session.execute(
        stored.stream()
            .map(column -> Quoting.identifier(column.name()) + " " + DuckTypes.sql(column.type()))
            .collect(joining(", ", "CREATE TEMP TABLE " + relation.name() + " (", ")")));
    return relation;
  }

  /** A temporary table with the rows that some SQL gives now. */
  Relation kept(String sql) {
    openFor(sql, true);
    session.execute("CREATE TEMP TABLE " + graph.nextName() + " AS " + sql);
    List<Column> columns = session.describe("FROM " + graph.nextName());
    return add(columns, columns, Optional.empty());
  }

  Relation system(SystemRelation system) {
    Relation relation = stage(system.columns(), system.storedColumns());
    unfilled.put(relation.name(), system);
    return relation;
  }

  /** A query that never {@code runs} needs no more of a remote table than its footers. */
  void openFor(String query, boolean runs) {
    remote.openFor(query, openInLake(query, runs), runs, Optional.empty());
  }

  /** Gives their rows to the lake's relations that lack them, and returns the query's filters. */
  Function<String, Filter> openInLake(String query, boolean runs) {
    Set<String> names = graph.readBy(query);
    Map<String, Filter> filters = new HashMap<>();
    Function<String, Filter> filterOf =
        name -> {
          if (filters.isEmpty()) {
            filters.putAll(filters(query));
          }
          return filters.getOrDefault(name, Filter.ALL);
        };
    List<TableRead> named = tables.stream().filter(read -> names.contains(read.name())).toList();
    named.forEach(
        read ->
            read.ask(
                () -> read.table().isRemote() ? demandOn(read.name(), query, runs) : Demand.ALL));
    try {
      openAsAsked(named, filterOf);
    } catch (TarnException failure) {
      // Cached columns that no query here reads may hold the room that another table needs.
      List<TableRead> wasteful = named.stream().filter(TableRead::holdsSurplus).toList();
      if (failure.code() != ErrorCode.DISK_FULL || wasteful.isEmpty()) {
        throw failure;
      }
      wasteful.forEach(TableRead::evict);
      openAsAsked(named, filterOf);
    }
    for (String name : names) {
      String source = uncopied.remove(name);
      if (source != null) {
        openFor(source, true);
        remote.intake().settle();
        session.execute("INSERT INTO " + name + " " + source);
      }
      Feed feed = unopened.remove(name);
      if (feed != null) {
        Changes.Opened rows =
            feed.changes()
                .open(
                    session,
                    feed.columns(),
                    feed.remote() ? demandOn(name, query, runs) : Demand.ALL);
        feeds.add(rows);
        defineView(name, rows.sql());
      }
      SystemRelation system = unfilled.remove(name);
      if (system != null) {
        system.fill(
            context, session, name, () -> filterOf.apply(name), () -> demandOn(name, query, runs));
      }
    }
    return filterOf;
  }

  Map<String, Filter> filters(String query) {
    return context
        .lake()
        .planner()
        .filters(
            Fallible.unmarked(query),
            graph.shapes().stream()
                .map(
                    shape ->
                        new Planner.Relation(
                            shape.name(), shape.columns(), shape.sql().map(Fallible::unmarked)))
                .toList(),
            context.timeZone(),
            context.cancellation());
  }

  private void openAsAsked(List<TableRead> reads, Function<String, Filter> filterOf) {
    for (TableRead read : reads) {
      if (!read.serves(Demand.ALL) && !read.serves(read.asked())) {
        open(
            read,
            () -> read.table().dataFileCount() <= 1 ? Filter.ALL : filterOf.apply(read.name()),
            read.asked());
      }
    }
  }

  Demand demandOn(String relation, String query, boolean runs) {
    Demand demand =
        context
            .lake()
            .demands()
            .of(query, graph.shapes(), context.cancellation())
            .getOrDefault(relation, Demand.ALL);
    return runs ? demand : demand.onlyPlanned();
  }

  private void open(TableRead read, Supplier<Filter> filter, Demand demand) {
    session.onFailure(read.open(filter, demand, context.cancellation())::explain);
    defineView(read.name(), read.scan().sql());
  }

  void redefineSecure(String name, String sql) {
    session.execute("CREATE OR REPLACE TEMP SECURE VIEW " + name + " AS " + sql);
  }

  void defineView(String name, String sql) {
    session.execute("CREATE OR REPLACE TEMP VIEW " + name + " AS " + sql);
  }

  Relation add(List<Column> columns, List<Column> stored, Optional<String> sql) {
    String name = graph.add(stored, sql);
    Relation relation = new Relation(name, List.copyOf(columns), List.of(name));

    byName.put(relation.name(), relation);
    return relation;
  }

  @Override
  public void close() {
    tables.forEach(TableRead::close);
    feeds.forEach(Changes.Opened::close);
    comparisons.forEach(Compared::close);
  }
}
