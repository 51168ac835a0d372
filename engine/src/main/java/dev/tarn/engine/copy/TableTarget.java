package dev.tarn.engine.copy;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Rules;
import dev.tarn.common.Column;
import dev.tarn.duck.DuckSession;
import dev.tarn.engine.Notice;
import dev.tarn.engine.access.RelationColumns;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.KeptTables;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.dml.NewRows;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.govern.Succession;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.files.load.LoadTarget;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import dev.tarn.table.schema.TableColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The table that COPY fills, or makes, within the statement's transaction. */
final class TableTarget implements LoadTarget {
  private final Pipeline pipeline;
  private final Context context;
  private final Name name;
  private final Optional<Table> existing;
  private final Optional<List<Slot>> slots;

  /** Fails now, before any data is asked for, if the table cannot be written or made. */
  TableTarget(Pipeline pipeline, Name name, List<String> columns, boolean create) {
    this.pipeline = pipeline;
    this.context = pipeline.context();
    this.name = name;
    if (create && columns.isEmpty() && context.names().find(name).isEmpty()) {
      context.requireWritable("COPY FROM", context.names().schemaForNew(name, false));
      existing = Optional.empty();
    } else {
      existing = Optional.of(context.names().table(name));
      context.requireWritable("COPY FROM", existing.get().entry().parent());
      requireInsert(context.rights(), existing.get(), columns);
      KeptTables.requireFree(context, existing.get().entry());
      Restriction.of(context, existing.get())
          .refuseUnderRowSecurity("COPY FROM", "Use INSERT statements instead.");
    }
    slots = existing.map(table -> slotsOf(table, columns));
  }

  /** Only someone who may know the table learns which columns it lacks. */
  private static void requireInsert(Rights rights, Table table, List<String> names) {
    Entry entry = table.entry();
    if (!rights.mayKnow(entry)
        || !filled(table, names).stream()
            .allMatch(column -> rights.holds(Privilege.INSERT, entry, column.id()))) {
      rights.require(Privilege.INSERT, entry);
    }
  }

  private static List<TableColumn> filled(Table table, List<String> names) {
    return names.isEmpty()
        ? table.definition().columns()
        : names.stream().map(name -> column(table, name)).toList();
  }

  private static List<Slot> slotsOf(Table table, List<String> names) {
    return filled(table, names).stream()
        .map(column -> new Slot(column.column(), column.notNull()))
        .toList();
  }

  private static TableColumn column(Table table, String name) {
    return table
        .definition()
        .find(name)
        .orElseThrow(() -> RelationColumns.missing(name, table.entry().name()));
  }

  @Override
  public String name() {
    return name.text();
  }

  @Override
  public Optional<List<Slot>> slots() {
    return slots;
  }

  @Override
  public long write(DuckSession session, List<Column> columns, List<Selection> selections) {
    Transaction transaction = context.transaction();
    Transaction.Savepoint before = transaction.savepoint();
    Rules rulesBefore = context.rules();
    try {
      Table table = existing.orElseGet(() -> create(columns));
      String rows =
          selections.stream()
              .map(selection -> "(" + wholeRows(table, selection) + ")")
              .collect(joining(" UNION ALL "));
      long count = transaction.write(table, session, rows, Transaction.Write.PLAIN);
      if (existing.isEmpty()) {
        context.notice(Notice.of("made table " + name.text() + " " + listed(columns)));
      }
      return count;
    } catch (RuntimeException failure) {
      transaction.rollbackTo(before);
      context.change(rulesBefore);
      throw failure;
    }
  }

  private Table create(List<Column> columns) {
    Table table =
        context
            .transaction()
            .createTable(context.names().schemaForNew(name, false), name.last(), columns, Map.of());
    context.adopt(table.entry());
    Succession.created(context, table.entry());
    return table;
  }

  private static String listed(List<Column> columns) {
    return columns.stream()
        .map(column -> column.name() + " " + column.type().sqlName())
        .collect(joining(", ", "(", ")"));
  }

  private String wholeRows(Table table, Selection selection) {
    return NewRows.complete(
        pipeline,
        table,
        selection.columns().stream().map(given -> column(table, given.name())).toList(),
        selection.columns().stream().map(Column::type).toList(),
        selection.sql());
  }
}
