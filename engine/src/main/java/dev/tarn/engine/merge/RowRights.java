package dev.tarn.engine.merge;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.guard.Policy;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.dml.NewRows;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.govern.RowCondition;
import dev.tarn.engine.govern.RowSecurity;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.table.ByValue;
import dev.tarn.table.Graft;
import dev.tarn.table.Table;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.TableColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Requires that the user could have made a table's changes with INSERT, UPDATE and DELETE. Nothing
 * says which statement a row came from, so any reading will do: a removed and an added row count as
 * an update if they agree in all columns that the user may not update.
 */
final class RowRights {
  private final Context context;
  private final Rights rights;
  private final Table target;
  private final Entry entry;

  RowRights(Context context, Table target) {
    this.context = context;
    this.rights = context.rights();
    this.target = target;
    this.entry = target.entry();
  }

  /**
   * Whether the user may add and remove any row at all, if only by truncating and putting the
   * others back.
   */
  static boolean areUnlimited(Context context, Entry table) {
    Rights rights = context.rights();
    return rights.holds(Privilege.INSERT, table)
        && (rights.holds(Privilege.DELETE, table)
            || (rights.holds(Privilege.TRUNCATE, table) && rights.holds(Privilege.SELECT, table)))
        && !Restriction.appliesTo(rights, table);
  }

  /** Both have the target's definition, and just the rows in question. */
  void require(Optional<Table> removed, Table added) {
    Table lost = removed.orElseGet(() -> Graft.only(target, Map.of()));
    Restriction restriction = Restriction.of(context, target);
    boolean truncates =
        !restriction.rows().isOn()
            && rights.holds(Privilege.TRUNCATE, entry)
            && lost.rowCount() >= target.rowCount();
    if (!arePermitted(lost, added, Restriction.none(target), truncates)) {
      throw Rights.denied("table", entry.name())
          .withDetail(
              "This needs %s, on each column that changes.",
              needed(lost.rowCount(), added.rowCount()));
    } else if (restriction.rows().isOn() && !arePermitted(lost, added, restriction, false)) {
      throw new TarnException(
          ErrorCode.INSUFFICIENT_PRIVILEGE,
          "a changed row violates row-level security policy for table \"%s\"",
          entry.name());
    }
  }

  private static String needed(long removed, long added) {
    if (removed == 0 || added == 0) {
      return removed == 0 ? "INSERT" : "DELETE";
    }
    return "INSERT and DELETE, or UPDATE"
        + (removed == added ? "" : removed < added ? " and INSERT" : " and DELETE");
  }

  /**
   * Among rows that agree in the fixed columns, each that cannot be inserted or deleted needs a row
   * of the other kind to make an update with.
   */
  private boolean arePermitted(
      Table removed, Table added, Restriction restriction, boolean truncates) {
    try (Pipeline pipeline = new Pipeline(context)) {
      String old = pipeline.target(removed).name();
      String fresh = pipeline.target(added).name();
      RowSecurity policies = restriction.rows();
      Function<Policy.Action, RowCondition> reaching =
          action ->
              new RowCondition.All(
                  List.of(policies.using(Policy.Action.SELECT), policies.using(action)));
      Meeting meeting =
          (relation, condition) ->
              !policies.isOn()
                  ? "true"
                  : Scan.ROW
                      + " IN (SELECT "
                      + Scan.ROW
                      + " FROM "
                      + pipeline.shown(relation, restriction, condition.get())
                      + ")";
      boolean updates = rights.holdsOnAnyColumn(Privilege.UPDATE, entry);
      String deletable =
          truncates || rights.holds(Privilege.DELETE, entry)
              ? meeting.sql(old, () -> reaching.apply(Policy.Action.DELETE))
              : "false";
      String insertable =
          rights.holdsOnAnyColumn(Privilege.INSERT, entry)
              ? meeting.sql(fresh, () -> policies.check(Policy.Action.INSERT))
                  + " AND "
                  + leftToDefaults(pipeline)
              : "false";
      List<String> fixed =
          withoutRight(Privilege.UPDATE).filter(unused -> updates).map(ByValue::exact).toList();
      String values =
          IntStream.range(0, fixed.size())
              .mapToObj(i -> ", " + fixed.get(i) + " AS v" + i)
              .collect(joining());
      String rows = "SELECT %s AS added, %s AS alone, %s AS updatable%s FROM %s";
      return pipeline
          .none(
              """
              SELECT 1 FROM (%s UNION ALL %s) GROUP BY %s
              HAVING bool_or(NOT alone AND NOT updatable)
                OR count(*) FILTER (added AND NOT alone) > count(*) FILTER (NOT added AND updatable)
                OR count(*) FILTER (NOT added AND NOT alone) > count(*) FILTER (added AND updatable)"""
                  .formatted(
                      rows.formatted(
                          false,
                          deletable,
                          updates
                              ? meeting.sql(old, () -> reaching.apply(Policy.Action.UPDATE))
                              : "false",
                          values,
                          old),
                      rows.formatted(
                          true,
                          insertable,
                          updates
                              ? meeting.sql(fresh, () -> policies.check(Policy.Action.UPDATE))
                              : "false",
                          values,
                          fresh),
                      IntStream.range(0, fixed.size())
                          .mapToObj(i -> "v" + i)
                          .collect(joining(", ", "(", ")"))))
          .getAsBoolean();
    }
  }

  /** SQL for whether a relation's row meets a condition of the policies. */
  private interface Meeting {
    String sql(String relation, Supplier<RowCondition> condition);
  }

  private Stream<TableColumn> withoutRight(Privilege privilege) {
    return target.definition().columns().stream()
        .filter(column -> !rights.holds(privilege, entry, column.id()));
  }

  /**
   * SQL for whether a row has, in the columns that the user may not insert, what their defaults
   * give now.
   */
  private String leftToDefaults(Pipeline pipeline) {
    return withoutRight(Privilege.INSERT)
        .map(
            column ->
                " AND CAST(%s AS VARCHAR) IS NOT DISTINCT FROM %s"
                    .formatted(
                        Quoting.identifier(column.name()),
                        pipeline
                            .evaluate(NewRows.defaultOf(column))
                            .text()
                            .map(Quoting::literal)
                            .orElse("NULL")))
        .collect(joining("", "true", ""));
  }
}
