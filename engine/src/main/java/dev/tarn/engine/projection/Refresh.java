package dev.tarn.engine.projection;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Securable;
import dev.tarn.catalog.sharing.Projection;
import dev.tarn.catalog.sharing.Projections;
import dev.tarn.common.Digest;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckTypes;
import dev.tarn.duck.plan.Demand;
import dev.tarn.duck.plan.Filter;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.query.Ingredients;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.Query;
import dev.tarn.engine.query.WholeRead;
import dev.tarn.table.ProjectionFolder;
import dev.tarn.table.Table;
import dev.tarn.table.Warehouse;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.TableColumn;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Brings the projection of what a statement's user sees up to its snapshot, and makes it if there
 * is none.
 */
final class Refresh {
  /** Appends leave small files. With this many more than its size calls for, it is written anew. */
  private static final int MOST_SMALL_FILES = 64;

  private static final long BYTES_PER_FILE = 32 << 20;

  /** A projection is cheaper to read than its source if that has so many times its rows. */
  private static final int SLICE = 4;

  private static final String SIGN = "__tarn_sign";

  private final Context context;
  private final Pipeline pipeline;
  private final Warehouse warehouse;
  private final Projections store;
  private final WholeRead read;
  private final Projection.Source source;
  private final Projection.Position position;
  private final List<Ingredients.Input> inputs;

  Refresh(Pipeline pipeline, Subject subject, String name) {
    this.pipeline = pipeline;
    context = pipeline.context();
    warehouse = context.lake().warehouse();
    store = context.lake().catalog().projections();
    read = pipeline.bindWhole(subject.entry(), subject.shared());
    read.unsteadiness()
        .ifPresent(
            why -> {
              throw new TarnException(
                      ErrorCode.INSUFFICIENT_PRIVILEGE,
                      "permission denied for the files of %s: a rule or a view that decides what you see %s, so no files can hold just that",
                      name,
                      why)
                  .withHint("Query it in SQL, over the PostgreSQL protocol or Flight SQL.");
            });
    inputs = read.ingredients().inputs();
    Ref ref = context.transaction().ref();
    String recipe =
        List.of(
                warehouse.storage().rootLocation(),
                Securable.of(ref),
                read.ingredients().text(context),
                read.query().storableColumns())
            .toString();
    source =
        new Projection.Source(
            Digest.of(recipe),
            subject.entry().id(),
            ref.name(),
            inputs.stream().map(input -> input.entry().id()).collect(toSet()));
    position =
        new Projection.Position(
            context.transaction().snapshot().commit(),
            inputs.stream()
                .filter(Ingredients.Input::byRule)
                .map(input -> input.snapshot().commit())
                .min(Comparator.comparingLong(CommitId::value))
                .orElse(new CommitId(0)));
  }

  String recipe() {
    return source.recipe();
  }

  Projection.Position position() {
    return position;
  }

  List<Ingredients.Input> inputs() {
    return inputs;
  }

  boolean hasFaultyRule() {
    return read.ingredients().hasFaultyRule();
  }

  /** Returns false if another builder has come between, in which case it can be called again. */
  boolean from(Optional<Projection> before) {
    if (before.isEmpty()) {
      return rebuild(before, Projection.State.REPLACED, this::wholeRows);
    }
    Projection old = before.get();
    List<Backlog> behind =
        inputs.stream()
            .flatMap(input -> Backlog.of(context, input, old.position()).stream())
            .distinct()
            .toList();
    if (behind.isEmpty()) {
      return old.position().max(position).equals(old.position()) || keep(old, old.content());
    } else if (behind.stream().anyMatch(backlog -> backlog.input().byRule())) {
      return rebuild(before, Projection.State.WITHDRAWN, this::wholeRows);
    }
    Optional<WholeRead.Difference> difference =
        behind.size() > 1
            ? Optional.empty()
            : behind.get(0).after().flatMap(after -> read.since(after, behind.get(0).input()));

    return difference
        .map(found -> apply(old, found, behind.get(0).input()))
        .orElseGet(() -> rebuild(before, afterRowsLeft(), this::wholeRows));
  }

  private Projection.State afterRowsLeft() {
    return joins(inputs) ? Projection.State.WITHDRAWN : Projection.State.REPLACED;
  }

  /**
   * Whether a view reads several tables, of which one may be what entitles its reader to another's
   * rows.
   */
  static boolean joins(List<Ingredients.Input> inputs) {
    return inputs.stream()
            .filter(input -> !input.byRule() && input.entry().kind() == Entry.Kind.TABLE)
            .count()
        > 1;
  }

  private boolean apply(
      Projection old, WholeRead.Difference difference, Ingredients.Input changed) {
    ProjectionFolder folder = new ProjectionFolder(warehouse, old.folder());
    Table table = folder.table(source.object(), old.content().snapshot());
    String changes =
        pipeline.keep(
            "SELECT *, 1 AS %s FROM (%s) UNION ALL SELECT *, -1 FROM (%s)"
                .formatted(SIGN, rows(difference.gained(), table), rows(difference.lost(), table)));
    String gained = side(changes, 1);
    String lost = side(changes, -1);
    if (!isEmpty(lost)) {
      String bothGained = gained;
      gained = gained + " EXCEPT ALL " + lost;
      lost = lost + " EXCEPT ALL " + bothGained;
    }
    boolean crowded =
        old.content().files() > MOST_SMALL_FILES + old.content().bytes() / BYTES_PER_FILE;
    if (isEmpty(lost) && isEmpty(gained)) {
      return keep(old, old.content());
    } else if (isEmpty(lost) && !crowded) {
      return keep(old, folder.append(table, pipeline.session(), gained));
    }
    Projection.State outcome = afterRowsLeft();
    if (old.content().rows() * SLICE > warehouse.table(changed.entry()).rowCount()) {
      return rebuild(Optional.of(old), outcome, this::wholeRows);
    }
    try (Scan kept =
        table.scan(
            table.definition().columns(), Filter.ALL, Demand.ALL, false, context.cancellation())) {
      String rest = isEmpty(lost) ? kept.sql() : "(" + kept.sql() + ") EXCEPT ALL (" + lost + ")";
      String all = "(" + rest + ") UNION ALL (" + gained + ")";
      return rebuild(Optional.of(old), outcome, unused -> all);
    }
  }

  private static String side(String changes, int sign) {
    return "SELECT * EXCLUDE (%1$s) FROM %2$s WHERE %1$s = %3$d".formatted(SIGN, changes, sign);
  }

  private boolean isEmpty(String rows) {
    return pipeline.none("SELECT 1 FROM (" + rows + ")").getAsBoolean();
  }

  private String wholeRows(Table table) {
    return rows(read.query(), table);
  }

  /** SQL for a query's rows, under the table's names and types. */
  private String rows(Query query, Table table) {
    List<TableColumn> columns = table.definition().columns();
    return columns.stream()
        .map(
            column ->
                "CAST(%1$s AS %2$s) AS %1$s"
                    .formatted(Quoting.identifier(column.name()), DuckTypes.sql(column.type())))
        .collect(
            joining(
                ", ",
                "SELECT ",
                " FROM ("
                    + pipeline.prepare(query, columns.stream().map(TableColumn::name).toList())
                    + ")"));
  }

  private boolean keep(Projection old, Projection.Content content) {
    verify();
    boolean published =
        store.publish(
            old.folder(),
            recipe(),
            old.position().max(position),
            content,
            Optional.of(old),
            Projection.State.REPLACED);
    discardUnless(
        published || store.knows(old.folder()), new ProjectionFolder(warehouse, old.folder()));
    return published;
  }

  /** In a new folder, which the credentials for the old one do not reach. */
  private boolean rebuild(
      Optional<Projection> before, Projection.State outcome, Function<Table, String> rows) {
    ProjectionFolder folder = ProjectionFolder.fresh(warehouse);
    Table empty = folder.define(source.object(), read.query().storableColumns());
    store.begin(folder.name(), source);
    Projection.Content content;
    try {
      content = folder.append(empty, pipeline.session(), rows.apply(empty));
      verify();
    } catch (RuntimeException | Error failure) {
      store.withdraw(folder.name());
      warehouse.storage().discardFolder(folder.location());
      throw failure;
    }
    boolean published = store.publish(folder.name(), recipe(), position, content, before, outcome);
    discardUnless(published, folder);
    return published;
  }

  private void discardUnless(boolean wanted, ProjectionFolder folder) {
    if (!wanted) {
      store.withdraw(folder.name());
      ProjectionFolder.reclaim(warehouse, List.of(folder.name()), context.cancellation());
    }
  }

  /** A purge after this withdraws the folder. */
  private void verify() {
    context.lake().catalog().erasures().refresh();
    context.session().reading().verify();
  }
}
