package dev.tarn.engine.dml;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.guard.Policy;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.govern.RowCondition;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.TableRead;
import dev.tarn.table.Table;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * What column grants, row policies and masks ask of one statement that changes a table. Its
 * expressions see the rows as the user does. The rows that it stores get their real values back
 * afterwards, where no expression of the user's can reach them.
 */
final class WriteRules {
  private final Pipeline pipeline;
  private final Restriction restriction;
  private final List<TableColumn> columns;
  private final List<Runnable> checks = new ArrayList<>();

  WriteRules(Pipeline pipeline, Table table) {
    this.pipeline = pipeline;
    this.restriction = Restriction.of(pipeline.context(), table);
    this.columns = table.definition().columns();
  }

  Restriction restriction() {
    return restriction;
  }

  boolean hidesRows() {
    return restriction.rows().isOn();
  }

  /** Throws unless the user has the privilege on each of these columns. */
  static void require(
      Context context, Privilege privilege, Table table, Collection<TableColumn> columns) {
    if (context.rights().holds(privilege, table.entry())) {
      return;
    }
    for (TableColumn column : columns) {
      if (!context.rights().holds(privilege, table.entry(), column.id())) {
        throw Rights.denied("table", table.entry().name())
            .withDetail("This needs %s on column \"%s\".", privilege, column.name());
      }
    }
  }

  /** Names the target's rows that all these actions reach, as the user sees them. */
  String reached(TableRead target, List<Policy.Action> actions) {
    return pipeline.shown(
        target.name(), restriction, all(actions.stream().map(restriction.rows()::using)));
  }

  private RowCondition all(Stream<RowCondition> conditions) {
    return hidesRows()
        ? new RowCondition.All(conditions.distinct().toList())
        : RowCondition.always();
  }

  /** Names the rows of a staging table under the target's names, followed by {@code further}. */
  String named(String stage, String where, List<Column> further) {
    return pipeline.viewAs(
        restriction.table().entry(),
        Stream.concat(
                columns.stream()
                    .map(
                        column ->
                            NewRows.name(column) + " AS " + Quoting.identifier(column.name())),
                further.stream().map(Column::name))
            .collect(joining(", ", "SELECT ", " FROM " + stage + where)),
        Stream.concat(columns.stream().map(TableColumn::column), further.stream()).toList());
  }

  /** As {@link #named}, with the masks on. */
  String shown(String stage, List<Column> further) {
    return pipeline.shown(named(stage, "", further), restriction, RowCondition.always());
  }

  /**
   * Requires new rows to pass the action's policies.
   *
   * @param reading whether the statement reads them, so that they must be visible too
   */
  void checkNew(String stage, String where, Policy.Action action, boolean reading) {
    if (hidesRows()) {
      Stream<RowCondition> visible =
          reading ? Stream.of(restriction.rows().using(Policy.Action.SELECT)) : Stream.empty();
      check(
          named(stage, where, List.of()),
          all(Stream.concat(Stream.of(restriction.rows().check(action)), visible)),
          "new row violates row-level security policy");
    }
  }

  /** Requires the visible rows that an upsert or a merge has chosen to be open to the action. */
  void checkOld(TableRead target, Changes changes, Changes.Action action) {
    if (hidesRows()) {
      String chosen =
          pipeline.view(
              columns.stream()
                  .map(column -> Quoting.identifier(column.name()))
                  .collect(
                      joining(
                          ", ",
                          "SELECT ",
                          " FROM "
                              + target.name()
                              + " WHERE "
                              + Scan.ROW
                              + " IN (SELECT "
                              + Scan.ROW
                              + " FROM "
                              + changes.stage()
                              + action.where()
                              + ")")),
              columns.stream().map(TableColumn::column).toList());
      check(
          chosen,
          restriction.rows().using(Policy.Action.valueOf(action.name())),
          "target row violates row-level security policy (USING expression)");
    }
  }

  private void check(String rows, RowCondition condition, String violation) {
    BooleanSupplier holds = pipeline.allMeet(rows, restriction, condition);
    checks.add(
        () -> {
          if (!holds.getAsBoolean()) {
            throw new TarnException(
                ErrorCode.INSUFFICIENT_PRIVILEGE,
                "%s for table \"%s\"",
                violation,
                restriction.table().entry().name());
          }
        });
  }

  /** See {@link MaskedWrites}. It must come before the checks that read the new rows. */
  void unmask(TableRead target, Changes changes, Set<List<String>> assigned) {
    checks.addAll(new MaskedWrites(pipeline, restriction, target, changes, assigned).steps());
  }

  /** Runs what has been asked for so far, in that order. The rows must be staged. */
  void enforce() {
    checks.forEach(Runnable::run);
    checks.clear();
  }
}
