package dev.tarn.engine.query;

import static java.util.stream.Collectors.joining;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.RuleRow;
import dev.tarn.dialect.RuleTranslation;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.DuckTypes;
import dev.tarn.engine.Notice;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.govern.RowCondition;
import dev.tarn.engine.govern.Rule;
import dev.tarn.engine.govern.RuleText;
import dev.tarn.engine.govern.Spots;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Turns the policies and masks on a table into DuckDB's SQL over a relation with its columns. Each
 * is bound apart from the user's query. One that no longer binds admits no row, or gives NULL.
 */
final class RuleCompiler {
  /** What the SQL calls the relation. */
  static final String ROW = "__tarn_raw";

  private static final int MOST_LISTED = 200;

  /** Expressions that are known to bind, each with the types of its row. Asking costs a plan. */
  private static final Set<List<Object>> BINDING =
      Collections.newSetFromMap(
          Caffeine.newBuilder()
              .executor(Runnable::run)
              .maximumSize(10_000)
              .<List<Object>, Boolean>build()
              .asMap());

  private final Pipeline pipeline;
  private final boolean prunes;
  private final Context context;
  private final DuckSession session;
  private final Gate gate;
  private final Restriction restriction;
  private final List<TableColumn> columns;
  private final Scope scope;
  private final String from;

  /** {@code relation} has {@code columns}, under the names that the table's version gives them. */
  RuleCompiler(
      Pipeline pipeline,
      Restriction restriction,
      String relation,
      List<TableColumn> columns,
      Scope scope) {
    this.pipeline = pipeline;
    this.prunes =
        pipeline.remoteReads().stream().anyMatch(read -> read.name().equals(relation))
            ? pipeline.context().settings().pushesDown()
            : pipeline.reads().stream().anyMatch(read -> read.name().equals(relation))
                && restriction.table().dataFileCount() > 1;
    this.context = pipeline.context();
    this.session = pipeline.session();
    this.gate = pipeline.gate();
    this.restriction = restriction;
    this.columns = columns;
    this.scope = scope;
    this.from = " FROM temp.main." + relation + " AS " + ROW;
  }

  String from() {
    return from;
  }

  static String sqlOf(String column) {
    return ROW + "." + Quoting.identifier(column);
  }

  String condition(RowCondition condition) {
    if (condition instanceof RowCondition.Holds holds) {
      Rule rule = holds.rule();
      return compiled(
              rule,
              () -> translate(rule, rule.value().map(this::valueAt), Optional.empty()),
              UnaryOperator.identity())
          .orElse("false");
    }
    boolean all = condition instanceof RowCondition.All;
    List<RowCondition> parts =
        all ? ((RowCondition.All) condition).parts() : ((RowCondition.Any) condition).parts();
    return parts.isEmpty()
        ? String.valueOf(all)
        : parts.stream().map(this::condition).collect(joining(all ? " AND " : " OR ", "(", ")"));
  }

  /** A column as the user sees it. */
  String shown(TableColumn column) {
    return masked(
        List.of(column.name()), column.type(), sqlOf(column.name()), UnaryOperator.identity());
  }

  /** A mask's text may be longer than the column's. */
  static SqlType maskedType(SqlType type) {
    return type instanceof SqlType.Varchar || type instanceof SqlType.Other
        ? SqlType.Simple.TEXT
        : type;
  }

  /** {@code enclosed} gives an expression of the row, for one that stands within lambdas. */
  private String masked(
      List<String> path, SqlType type, String sql, UnaryOperator<String> enclosed) {
    if (!restriction.masksWithin(path) && !needsCopy(type)) {
      return sql;
    }
    String value =
        needsCopy(type)
                || Spots.parts(type).stream()
                    .anyMatch(part -> restriction.masksWithin(Spots.below(path, part.name())))
            ? maskedParts(path, type, sql, enclosed)
            : sql;
    List<Rule> masks = restriction.masks().getOrDefault(path, List.of());
    if (masks.isEmpty()) {
      return value;
    }
    Column target = new Column(path.get(path.size() - 1), maskedType(type));
    return Optional.of(masks.get(0))
        .filter(unused -> masks.size() == 1)
        .flatMap(
            mask ->
                compiled(
                    mask,
                    () ->
                        translate(
                            mask,
                            Optional.of(new RuleRow.Value(RuleText.VALUE, type, value)),
                            Optional.of(target)),
                    enclosed))
        .orElseGet(() -> nullOf(target.type()));
  }

  /** The distance functions check the elements of all lists that were read, hidden rows' too. */
  private boolean needsCopy(SqlType type) {
    boolean vector =
        type instanceof SqlType.ArrayOf array
            && (array.element() == SqlType.Simple.REAL || array.element() == SqlType.Simple.DOUBLE);
    return restriction.rows().isOn()
        && (vector || Spots.parts(type).stream().anyMatch(part -> needsCopy(part.type())));
  }

  private String maskedParts(
      List<String> path, SqlType type, String sql, UnaryOperator<String> enclosed) {
    if (type instanceof SqlType.Struct struct) {
      return struct.fields().stream()
          .map(
              field ->
                  Quoting.identifier(field.name())
                      + " := "
                      + masked(
                          Spots.below(path, field.name()),
                          field.type(),
                          Spots.fieldSql(sql, field.name()),
                          enclosed))
          .collect(joining(", ", "CASE WHEN " + sql + " IS NOT NULL THEN struct_pack(", ") END"));
    } else if (type instanceof SqlType.ArrayOf array) {
      return maskedEach(Spots.below(path, "element"), array.element(), sql, enclosed);
    } else if (restriction.masksWithin(Spots.below(path, "key"))) {
      // Masked keys could be equal, or NULL.
      return nullOf(type);
    }
    return "map(map_keys("
        + sql
        + "), "
        + maskedEach(
            Spots.below(path, "value"),
            ((SqlType.MapOf) type).value(),
            "map_values(" + sql + ")",
            enclosed)
        + ")";
  }

  private String maskedEach(
      List<String> path, SqlType element, String list, UnaryOperator<String> enclosed) {
    String variable = "__tarn_each" + path.size() + "_";
    UnaryOperator<String> each =
        body -> "list_transform(" + list + ", lambda " + variable + ": " + body + ")";
    return each.apply(masked(path, element, variable, body -> enclosed.apply(each.apply(body))));
  }

  private static String nullOf(SqlType type) {
    return "CAST(NULL AS " + DuckTypes.sql(type) + ")";
  }

  private RuleRow.Value valueAt(List<String> path) {
    return Spots.within(
            new RuleRow.Value(
                RuleText.VALUE, column(path.get(0)).orElseThrow().type(), sqlOf(path.get(0))),
            path)
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.NOT_SUPPORTED,
                    "a policy cannot read a label within a list or a map"));
  }

  private Optional<TableColumn> column(String name) {
    return columns.stream().filter(column -> column.name().equals(name)).findAny();
  }

  private RuleTranslation translate(
      Rule rule, Optional<RuleRow.Value> value, Optional<Column> target) {
    RuleText text = rule.text();
    List<RuleRow.Value> row = new ArrayList<>();
    text.columns()
        .forEach(
            (id, name) -> {
              // A mask that has found its column by name reads it so too.
              TableColumn column =
                  columns.stream()
                      .filter(each -> each.id() == id)
                      .findAny()
                      .or(
                          () ->
                              column(name)
                                  .filter(
                                      each ->
                                          target.isPresent()
                                              && rule.value().orElseThrow().get(0).equals(name)))
                      .orElseThrow(
                          () ->
                              new TarnException(
                                  ErrorCode.UNDEFINED_COLUMN,
                                  "column \"%s\" does not exist",
                                  name));
              RuleRow.Value stored = new RuleRow.Value(name, column.type(), sqlOf(column.name()));
              row.add(
                  column.id() != id || text.fields().isEmpty()
                      ? stored
                      : new KnownFields(restriction.table(), text.fields())
                          .of(List.of(column.name()), stored));
            });
    value.filter(unused -> !text.columns().containsValue(RuleText.VALUE)).ifPresent(row::add);
    return gate.governRule(
        text.tokens(),
        new RuleRow(
            text.table(), row, isWorthLookingUp(text) ? this::valuesOf : RuleRow.Lookups.NONE),
        target,
        scope.withinRule(context, restriction.table().entry(), rule, text));
  }

  /** With a second subquery, the two could share a view that the first has pruned for itself. */
  private boolean isWorthLookingUp(RuleText text) {
    return prunes
        && !context.isDescribing()
        && text.tokens().stream().filter(token -> token.is("from")).count() == 1;
  }

  private Optional<List<Optional<String>>> valuesOf(String subquery) {
    try {
      String sql =
          pipeline.opened(
              "SELECT DISTINCT CAST(v AS VARCHAR) FROM "
                  + subquery
                  + " listed(v) LIMIT "
                  + (MOST_LISTED + 1));
      return Optional.of(session.list(sql, row -> Optional.ofNullable(row.getString(1))))
          .filter(values -> values.size() <= MOST_LISTED);
    } catch (TarnException failure) {
      // It stays a subquery, which fails again where that is handled.
      context.cancellation().check();
      return Optional.empty();
    }
  }

  /** Absent if the rule can no longer be evaluated. */
  private Optional<String> compiled(
      Rule rule, Supplier<RuleTranslation> translating, UnaryOperator<String> enclosed) {
    try {
      RuleTranslation translation = translating.get();
      boolean guarded = binds(enclosed.apply(translation.guarded()));
      String sql = guarded ? translation.guarded() : translation.asWritten().sql();
      if (!guarded) {
        session.describe("SELECT " + enclosed.apply(sql) + from);
      }
      if (!guarded || translation.mayFail()) {
        session.onFailure(
            new Blame(
                session, "SELECT max(hash(" + enclosed.apply(sql) + "))" + from, failed(rule)));
      }
      return Optional.of(sql);
    } catch (TarnException failure) {
      boolean refused =
          failure.code() == ErrorCode.INSUFFICIENT_PRIVILEGE
              || failure.code() == ErrorCode.INVALID_OBJECT_DEFINITION;
      if (!isFaultOfSql(failure) || (refused && rule.kind().equals("policy"))) {
        throw failure.at(-1);
      }
      gate.ingredients().noteFaulty(rule);
      context.notice(
          Notice.warning(
              ErrorCode.INSUFFICIENT_PRIVILEGE,
              cannotEvaluate(rule)
                  + (rule.kind().equals("policy")
                      ? ", so it admits no rows"
                      : ", so it gives NULL")));
      return Optional.empty();
    }
  }

  private boolean binds(String sql) {
    List<Object> question = List.of(sql, columns);
    try {
      if (!BINDING.contains(question)) {
        session.describe("SELECT " + sql + from);
        BINDING.add(question);
      }
      return true;
    } catch (TarnException unbound) {
      context.cancellation().check();
      return false;
    }
  }

  private String cannotEvaluate(Rule rule) {
    if (context.rights().isRecipient()) {
      return SharedRows.FAULTY_RULE;
    }
    return rule.title()
        + " cannot be evaluated for table \""
        + restriction.table().entry().name()
        + "\"";
  }

  private TarnException failed(Rule rule) {
    return new TarnException(
            ErrorCode.INSUFFICIENT_PRIVILEGE, "permission denied: %s", cannotEvaluate(rule))
        .withHint("Its owner can find the cause by running its expression as a query.");
  }

  /** As opposed to a fault of the storage or of the machine, or a cancellation. */
  static boolean isFaultOfSql(TarnException failure) {
    return Stream.of("0A", "21", "22", "3F", "42").anyMatch(failure.code().sqlState()::startsWith)
        && failure.code() != ErrorCode.LEASE_LAPSED;
  }

  /** Withholds a query's error, which may quote a hidden value, if the rule fails by itself too. */
  private static final class Blame implements UnaryOperator<TarnException> {
    private final DuckSession session;
    private final String probe;
    private final TarnException refusal;
    private boolean probing;

    Blame(DuckSession session, String probe, TarnException refusal) {
      this.session = session;
      this.probe = probe;
      this.refusal = refusal;
    }

    @Override
    public TarnException apply(TarnException failure) {
      if (probing || failure.code().sqlState().startsWith("5")) {
        return failure;
      }
      probing = true;
      try {
        session.list(probe, row -> true);
        return failure;
      } catch (TarnException own) {
        return refusal;
      } finally {
        probing = false;
      }
    }
  }
}
