package dev.tarn.engine.query;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.Column;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.Rows;
import dev.tarn.duck.plan.Filter;
import dev.tarn.duck.plan.Flow;
import dev.tarn.duck.plan.Operator;
import dev.tarn.duck.tree.QueryTree;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.govern.RowCondition;
import dev.tarn.engine.sharing.SharedRelation;
import dev.tarn.table.Table;
import dev.tarn.table.View;
import dev.tarn.table.changes.Changes;
import dev.tarn.table.schema.TableColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** One statement's connection to the engine, and the queries that it runs there. */
public final class Pipeline implements AutoCloseable {
  private final Context context;
  private final DuckSession session;
  private final Relations relations;
  private final Gate gate;
  private boolean ownsSession;
  private boolean handedOver;

  public Pipeline(Context context) {
    this(context, context.duck().session(context.cancellation()));
    ownsSession = true;
    session.setTimeZone(context.timeZone());
  }

  private Pipeline(Context context, DuckSession session) {
    this.context = context;
    this.session = session;
    this.relations = new Relations(context, session);
    this.gate = new Gate(context, session, relations, new Guarding(this, relations));
  }

  /** A pipeline on a connection that stays the caller's, for expressions that name no table. */
  public static Pipeline on(Context context, DuckSession session) {
    return new Pipeline(context, session);
  }

  public Context context() {
    return context;
  }

  /** What the queries bound so far have passed. */
  public Gate gate() {
    return gate;
  }

  public DuckSession session() {
    return session;
  }

  /**
   * Parses a query, resolves its names and takes it through the gate. It reads no rows, but for the
   * values of a PIVOT that does not list them.
   */
  public Query bind(List<Token> tokens) {
    return bindAsWritten(PivotValues.fillIn(context, tokens));
  }

  /** As {@link #bind}, for a query whose columns must not depend on any rows. */
  public Query bindAsWritten(List<Token> tokens) {
    return gate.govern(tokens, Scope.TOP);
  }

  /** Binds a stored view's query as a reader of the view would. */
  public Query bindView(Entry entry) {
    View view = context.transaction().view(entry);
    gate.resolver().beginQuery();
    return gate.govern(Fragment.of(view.sql()).tokens(), Scope.TOP.within(entry, view));
  }

  /** Throws unless the user could run a view's query with their own grants. */
  public void bindViewAsUser(Entry entry) {
    View view =
        ForeignViews.bound(
            context, Scope.TOP, entry, context.transaction().view(entry), gate::parse);
    gate.resolver().beginQuery();
    gate.govern(Fragment.of(view.sql()).tokens(), Scope.TOP.within(entry, view, new Reader.User()));
  }

  /** What the names in the queries bound so far stood for. */
  public Map<List<String>, View.Binding> resolvedNames() {
    return gate.resolver().resolved();
  }

  /** The table that a statement changes, with {@link Scan#ROW} and {@link Scan#ROW_ID}. */
  public TableRead target(Table table) {
    TableRead read =
        relations.table(
            table,
            table.definition().columns(),
            true,
            Restriction.of(context, table).isNone()
                ? TableRead.Exposure.OPEN
                : TableRead.Exposure.RESTRICTED);
    relations.standFor(read.name(), table.entry());
    return read;
  }

  /**
   * Names the rows of a command's relation that meet a condition, as the user sees them.
   *
   * @param relation has the table's columns first, with their real values
   */
  public String shown(String relation, Restriction restriction, RowCondition condition) {
    if (restriction.masks().isEmpty() && condition.equals(RowCondition.always())) {
      return relation;
    }
    List<TableColumn> all = restriction.table().definition().columns();
    gate.resolver().beginQuery();
    String name =
        new Guarding(this, relations)
            .over(
                relations.named(relation).orElseThrow(),
                all,
                restriction,
                condition,
                all,
                Scope.TOP)
            .name();
    relations.standFor(name, restriction.table().entry());
    return name;
  }

  /** Names a table's changes, as the user sees them. Only {@link Changes#own} may be read of it. */
  public String shown(Changes changes, Restriction restriction) {
    Entry table = restriction.table().entry();
    gate.resolver().beginQuery();
    return new Guarding(this, relations)
        .changes(
            restriction,
            changes,
            changes.columns(),
            Scope.TOP.reader().onlyColumns(context, table).orElse(any -> true),
            Scope.TOP)
        .name();
  }

  /** Binds a test of whether all rows of such a relation meet a condition. */
  public BooleanSupplier allMeet(String relation, Restriction restriction, RowCondition condition) {
    gate.resolver().beginQuery();
    RuleCompiler rules =
        new RuleCompiler(
            this, restriction, relation, restriction.table().definition().columns(), Scope.TOP);
    return none(
        "SELECT 1" + rules.from() + " WHERE (" + rules.condition(condition) + ") IS NOT TRUE");
  }

  /** A test of whether a command's own SQL, over its relations, gives no rows. */
  public BooleanSupplier none(String sql) {
    return () -> session.list(opened(sql) + " LIMIT 1", row -> true).isEmpty();
  }

  /** Gives the relations that a command's own query reads their rows. */
  public String opened(String sql) {
    relations.openFor(sql, true);
    return sql;
  }

  /**
   * Names rows that a command computed from governed ones, so that its further queries can read
   * them.
   */
  public String view(String sql, List<Column> columns) {
    return relations.view(sql, columns).name();
  }

  /** As {@link #view}, for rows that go by a table's name. */
  public String viewAs(Entry table, String sql, List<Column> columns) {
    String name = view(sql, columns);
    relations.standFor(name, table);
    return name;
  }

  /** As {@link #view}, for an empty temporary table. */
  public String stage(List<Column> columns) {
    return relations.stage(columns, columns).name();
  }

  /** As {@link #view}, for a temporary table with the rows that the SQL gives now. */
  public String keep(String sql) {
    return relations.kept(sql).name();
  }

  /**
   * Binds a query that was stored as a view's is, with the user's own grants. It must be the
   * pipeline's first, and the caller keeps the snapshots from expiring.
   *
   * @param version where it reads, if not in the transaction
   * @param apart the tables that it reads elsewhere
   */
  public StoredQuery bindStored(
      View view, Optional<CatalogSnapshot> version, Map<ObjectId, CatalogSnapshot> apart) {
    return bindStored(
        view,
        new Scope(
            version,
            List.of(),
            Optional.of(view.relations()),
            new Reader.User(),
            List.of(),
            apart));
  }

  StoredQuery bindStored(View view, Scope scope) {
    return new StoredQuery(this, relations, view, scope);
  }

  /**
   * Binds all that the user may see of a table, or of what a share makes of a table or view. It
   * must be the pipeline's first.
   */
  public WholeRead bindWhole(Entry relation, Optional<SharedRelation> shared) {
    return new WholeRead(this, relations, relation, shared);
  }

  /** The tables that the queries bound so far read. */
  public List<TableRead> reads() {
    return List.copyOf(relations.tables());
  }

  /** As {@link #reads}, for the tables of other catalogs. */
  public List<RemoteRead> remoteReads() {
    return relations.remote().all();
  }

  /** What sources have been asked so far. */
  public List<RemoteFetch> remoteFetches() {
    return relations.remote().fetches();
  }

  /**
   * Prunes the query's scans, and gives SQL for its rows that this pipeline's connection can run.
   *
   * @param names for its columns
   */
  public String prepare(Query query, List<String> names) {
    return planned(query).sqlNamed(names);
  }

  /**
   * For the SQL that a command runs next and last. If all that it reads is one source's rows, they
   * come while it runs.
   *
   * @param preparing gives it, around what it has had {@link #prepare}d
   */
  public String last(Supplier<String> preparing) {
    return relations.remote().intake().last(preparing);
  }

  /** Opens the query's relations, and orders its joins where DuckDB would not. */
  private Query planned(Query query) {
    Predicate<String> fits = sql -> gives(sql, query.heldTypes());
    String local = localPart(query, true);
    String ordered =
        relations.barriers().reordered(local, relations.tables()).filter(fits).orElse(local);
    relations.remote().serves(ordered);
    return query.as(ordered);
  }

  /**
   * Opens the query's relations, and gives what is left of it once sources have done their part.
   */
  private String localPart(Query query, boolean runs) {
    return relations
        .remote()
        .openFor(
            query.sql(),
            relations.openInLake(query.sql(), runs),
            runs,
            Optional.of(sql -> gives(sql, query.heldTypes())));
  }

  private boolean gives(String sql, List<SqlType> types) {
    try {
      return session.describe(sql).stream().map(Column::type).toList().equals(types);
    } catch (TarnException unbound) {
      context.cancellation().check();
      return false;
    }
  }

  /** What a query asks of the rows of one of its tables, as far as that can rule out files. */
  public Filter filterOn(TableRead read, Query query) {
    return relations.filters(query.sql()).getOrDefault(read.name(), Filter.ALL);
  }

  /** The tables that a query reads, by the names of the relations that show them. */
  public Map<String, ShownTable> tablesBehind(Query query) {
    return relations.shownTables().behind(query);
  }

  /** What of those relations reaches each of the query's columns. It costs a plan. */
  public List<Flow> flows(Query query) {
    return relations.shownTables().flows(query);
  }

  /** Starts the query. The rows now own the pipeline, which closes with them. */
  public Rows run(Query query) {
    return handOver(last(() -> resultSql(planned(query))), query);
  }

  private static String resultSql(Query planned) {
    return planned.isExportable() ? planned.sql() : planned.exportableSql();
  }

  /** As {@link #run}, but to its end, so that reading the rows cannot fail after a commit. */
  public Rows runToEnd(Query query) {
    session.execute("CREATE TEMP TABLE __tarn_result AS " + planned(query).exportableSql());
    return handOver("SELECT * FROM __tarn_result", query);
  }

  private Rows handOver(String sql, Query query) {
    Rows rows = session.stream(sql).presentedAs(query.resultColumns(), this::release);
    handedOver = true;
    return rows;
  }

  /** The one value of a query, as DuckDB's text of what {@code form} makes of it. */
  public Constant evaluate(Query query, UnaryOperator<String> form) {
    String sql =
        "SELECT CAST("
            + form.apply("v")
            + " AS VARCHAR) FROM ("
            + prepare(query, List.of("v"))
            + ")";
    return new Constant(
        query.columns().get(0).type(),
        session.list(sql, row -> Optional.ofNullable(row.getString(1))).stream()
            .findFirst()
            .flatMap(text -> text));
  }

  public Constant evaluate(List<Token> expression) {
    return evaluate(
        bind(Fragment.of("SELECT").inParentheses(expression).tokens()), UnaryOperator.identity());
  }

  Constant evaluate(QueryTree value) {
    return evaluate(gate.govern(value, Scope.TOP), UnaryOperator.identity());
  }

  /** The engine's plan for the query, after running it if {@code analyze}. */
  public String explain(Query query, boolean analyze, boolean parsable) {
    return Operator.explain(session, localPart(query, analyze), analyze, parsable);
  }

  /** Whether a rule stands between a table and the queries bound so far. */
  public boolean hidesAnything() {
    return !relations.barriers().isEmpty();
  }

  /** A plan that depends on no table's rows, for a user who may not know them all. */
  public String explainBlindly(Query query, boolean parsable) {
    return relations.barriers().blindPlan(query.sql(), parsable);
  }

  /** Prunes the query's scans, and reads no rows of them. */
  public void prune(Query query) {
    relations.openFor(query.sql(), false);
  }

  @Override
  public void close() {
    if (!handedOver) {
      release();
    }
  }

  private void release() {
    try {
      if (ownsSession) {
        session.close();
      }
    } finally {
      relations.close();
    }
  }
}
