package dev.tarn.engine.query;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.Entry;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.RuleRow;
import dev.tarn.duck.DuckErrors;
import dev.tarn.engine.Notice;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.govern.RowCondition;
import dev.tarn.engine.govern.Rule;
import dev.tarn.engine.govern.RuleText;
import dev.tarn.engine.sharing.SharedRelation;
import dev.tarn.table.Warehouse;
import dev.tarn.table.schema.TableColumn;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a recipient the rows of a share's table or view, and no word of what lies behind it. */
final class SharedRows {
  static final String FAULTY_RULE = "a rule of the share cannot be evaluated";
  private static final Logger LOG = LoggerFactory.getLogger(SharedRows.class);

  private final Context context;
  private final Relations relations;
  private final Gate gate;
  private final ReadableRows readable;

  SharedRows(Context context, Relations relations, Gate gate, ReadableRows readable) {
    this.context = context;
    this.relations = relations;
    this.gate = gate;
    this.readable = readable;
  }

  Relations.Relation of(SharedRelation shared) {
    Warehouse warehouse = context.lake().warehouse();
    Scope scope = Scope.ofShare(context.transaction().snapshot());
    try {
      List<TableColumn> chosen = shared.columns(warehouse);
      RowCondition predicate = shared.condition(context.rights(), warehouse);
      if (shared.entry().kind() == Entry.Kind.VIEW) {
        return ofView(shared.entry(), chosen, predicate, scope);
      }
      Map<Integer, String> visible = new LinkedHashMap<>();
      chosen.forEach(column -> visible.put(column.id(), column.name()));
      return readable.of(shared.entry(), scope, Optional.of(visible), predicate);
    } catch (TarnException failure) {
      if (!RuleCompiler.isFaultOfSql(failure) && !shared.entry().kind().equals(Entry.Kind.VIEW)) {
        throw failure;
      }
      context.cancellation().check();
      LOG.warn(
          "Share {} cannot show {}: {}",
          shared.share().name(),
          shared.name(),
          failure.getMessage());
      throw new TarnException(
              RuleCompiler.isFaultOfSql(failure) ? ErrorCode.WRONG_STATE : failure.code(),
              "\"%s.%s\" cannot be read at present",
              shared.share().name(),
              shared.name())
          .withHint("Tell its provider, whose log has the cause.");
    }
  }

  /** A view's own WHERE may be all that keeps recipients apart, so it always gets a barrier. */
  private Relations.Relation ofView(
      Entry entry, List<TableColumn> chosen, RowCondition predicate, Scope scope) {
    Relations.Relation view = readable.of(entry, scope, Optional.empty());
    List<Column> columns =
        chosen.stream().map(column -> view.columns().get(column.id() - 1)).toList();
    if (columns.isEmpty()) {
      throw new TarnException(
          ErrorCode.UNDEFINED_COLUMN, "the view has none of the shared columns");
    }
    String from = " FROM temp.main." + view.name() + " AS " + RuleCompiler.ROW;
    gate.ingredients().note(List.of(predicate, columns));
    String condition =
        predicate instanceof RowCondition.Holds holds
            ? translated(entry, view, holds.rule(), from, scope)
            : String.valueOf(predicate.equals(RowCondition.always()));
    String sql =
        columns.stream()
            .map(
                column ->
                    RuleCompiler.sqlOf(column.name()) + " AS " + Quoting.identifier(column.name()))
            .collect(joining(", ", "SELECT ", from + " WHERE " + condition));
    relations.session().onFailure(SharedRows::withoutValues);
    return relations.governed(sql, columns, view.name(), true);
  }

  private String translated(
      Entry entry, Relations.Relation view, Rule rule, String from, Scope scope) {
    RuleText text = rule.text();
    List<RuleRow.Value> row =
        view.columns().stream()
            .filter(column -> text.columns().containsValue(column.name()))
            .map(
                column ->
                    new RuleRow.Value(
                        column.name(), column.type(), RuleCompiler.sqlOf(column.name())))
            .toList();
    try {
      // Else a subquery could give a lost column's name another meaning.
      if (row.size() == text.columns().size()) {
        String sql =
            gate.governRule(
                    text.tokens(),
                    new RuleRow(text.table(), row, RuleRow.Lookups.NONE),
                    Optional.empty(),
                    scope.withinRule(context, entry, rule, text))
                .guarded();
        relations.session().describe("SELECT " + sql + from);
        return sql;
      }
    } catch (TarnException failure) {
      if (!RuleCompiler.isFaultOfSql(failure)) {
        throw failure;
      }
    }
    gate.ingredients().noteFaulty(rule);
    context.notice(
        Notice.warning(ErrorCode.INSUFFICIENT_PRIVILEGE, FAULTY_RULE + ", so it admits no rows"));
    return "false";
  }

  /** The view's own expressions may meet others' rows before its WHERE does. */
  private static TarnException withoutValues(TarnException failure) {
    boolean ofValue = failure.code().sqlState().startsWith("22") || DuckErrors.wasRaised(failure);
    return ofValue
            && RuleCompiler.isFaultOfSql(failure)
            && failure.code() != ErrorCode.DIVISION_BY_ZERO
        ? new TarnException(
                failure.code(),
                "a value does not suit what the query or a shared view does with it")
            .withDetail("The value is not quoted, since it may not be yours.")
        : failure;
  }
}
