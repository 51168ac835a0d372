package dev.tarn.engine.dml;

import dev.tarn.catalog.access.Privilege;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.table.Table;
import dev.tarn.table.schema.TableColumn;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** One WHEN clause of a MERGE. */
record MergeClause(
    Match match, Optional<List<Token>> condition, Privilege privilege, Outcome outcome) {
  /** Which sides of the join a row has. */
  enum Match {
    MATCHED,
    NOT_BY_TARGET,
    NOT_BY_SOURCE
  }

  /**
   * Where a clause stands.
   *
   * @param scoped fits a user's expression into the statement's query
   * @param masked columns whose old values come from the table afterwards, and not from the query
   */
  record Setting(
      TargetRow row,
      Optional<List<String>> sourceName,
      UnaryOperator<List<Token>> scoped,
      List<TableColumn> masked) {
    List<TableColumn> columns() {
      return row.table().definition().columns();
    }
  }

  /**
   * What follows THEN.
   *
   * @param row an expression for the {@link Changes#packed} row, or NULL
   * @param written the columns that it gives a value
   * @param values the expressions that its author wrote
   * @param set absent unless the row is made of the target's
   */
  record Outcome(
      Function<Setting, List<Token>> row,
      Function<Table, Set<TableColumn>> written,
      List<List<Token>> values,
      Optional<SetClause> set) {}

  static MergeClause parse(TokenCursor cursor) {
    cursor.expect("when");
    Match match = Match.MATCHED;
    if (!cursor.accept("matched")) {
      cursor.expect("not", "matched");
      match = cursor.accept("by", "source") ? Match.NOT_BY_SOURCE : Match.NOT_BY_TARGET;
      cursor.optional("by", "target");
    }
    Optional<List<Token>> condition =
        cursor.accept("and") ? Optional.of(cursor.until("then")) : Optional.empty();
    cursor.expect("then");
    if (cursor.accept("do", "nothing")) {
      return new MergeClause(
          match,
          condition,
          Privilege.SELECT,
          new Outcome(
              setting -> Fragment.of("NULL").tokens(),
              table -> Set.of(),
              List.of(),
              Optional.empty()));
    }
    return match == Match.NOT_BY_TARGET
        ? new MergeClause(match, condition, Privilege.INSERT, insert(cursor))
        : new MergeClause(
            match,
            condition,
            cursor.sees("delete") ? Privilege.DELETE : Privilege.UPDATE,
            updateOrDelete(cursor));
  }

  private static Outcome updateOrDelete(TokenCursor cursor) {
    if (cursor.accept("delete")) {
      return changed(Changes.Action.DELETE, new SetClause(List.of()));
    }
    cursor.expect("update");
    return cursor.accept("set", "*")
        ? fromSource(Changes.Action.UPDATE)
        : changed(Changes.Action.UPDATE, SetClause.parse(cursor, "when", "returning"));
  }

  private static Outcome changed(Changes.Action action, SetClause set) {
    return new Outcome(
        setting ->
            Changes.packed(
                action,
                setting.columns(),
                set.map(setting.scoped()).blanking(setting.masked()).newRow(setting.row())),
        set::assigned,
        set.expressions(),
        Optional.of(set));
  }

  private static Outcome insert(TokenCursor cursor) {
    cursor.expect("insert");
    if (cursor.accept("*")) {
      return fromSource(Changes.Action.INSERT);
    }
    Optional<List<Token>> names =
        cursor.sees("(")
            ? Optional.of(cursor.listInParentheses(() -> Target.nameToken(cursor)))
            : Optional.empty();
    int position = cursor.peek().start();
    boolean defaults = cursor.accept("default");
    cursor.expect("values");
    List<List<Token>> values =
        defaults ? List.of() : cursor.listInParentheses(() -> cursor.until(","));
    Function<Table, List<TableColumn>> columns =
        table -> NewRows.columnsFor(table, names, values.size(), position);
    Function<Setting, List<Token>> row =
        setting -> {
          List<TableColumn> given = columns.apply(setting.row().table());
          return Changes.packed(
              Changes.Action.INSERT,
              setting.columns(),
              setting.columns().stream()
                  .map(
                      column ->
                          given.contains(column)
                              ? NewRows.value(
                                  setting.scoped().apply(values.get(given.indexOf(column))), column)
                              : NewRows.defaultOf(column))
                  .toList());
        };
    return new Outcome(
        row,
        columns.andThen(Set::copyOf),
        values.stream().filter(value -> !NewRows.isDefault(value)).toList(),
        Optional.empty());
  }

  /** {@code *}: every column takes the source's column of the same name. */
  private static Outcome fromSource(Changes.Action action) {
    Function<Setting, List<Token>> row =
        setting -> {
          List<String> source =
              setting
                  .sourceName()
                  .orElseThrow(
                      () ->
                          new TarnException(
                              ErrorCode.SYNTAX_ERROR,
                              "* in a MERGE needs an alias for the source"));
          return Changes.packed(
              action,
              setting.columns(),
              setting.columns().stream()
                  .map(
                      column -> NewRows.value(ColumnWords.qualified(source, column.name()), column))
                  .toList());
        };
    return new Outcome(
        row, table -> Set.copyOf(table.definition().columns()), List.of(), Optional.empty());
  }
}
