package dev.tarn.engine.query;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.Dialect;
import dev.tarn.dialect.RuleRow;
import dev.tarn.dialect.RuleTranslation;
import dev.tarn.dialect.SessionValues;
import dev.tarn.dialect.Translation;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.tree.QueryTree;
import dev.tarn.engine.context.Context;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The one way from SQL to rows. It holds each query to the allow-list, and admits the principal to
 * each relation that the query names.
 */
public final class Gate {
  private static final String RESERVED_PREFIX = "__tarn";

  private static final Cache<List<Token>, QueryTree> RULES =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(10_000).build();

  private final Context context;
  private final DuckSession session;
  private final Resolver resolver;
  private final StatementValues values;

  Gate(Context context, DuckSession session, Relations relations, Guarding guarding) {
    this.context = context;
    this.session = session;
    this.values =
        new StatementValues(context, session, false, relations.barriers(), new Influences(context));
    this.resolver = new Resolver(context, relations, this, guarding);
  }

  /** Refuses the names that Tarn's own SQL uses, so that no user's SQL can reach what they name. */
  public static void checkTokens(List<Token> tokens) {
    for (Token token : tokens) {
      if (token.isName()
          && token.text().regionMatches(true, 0, RESERVED_PREFIX, 0, RESERVED_PREFIX.length())) {
        throw new TarnException(
                ErrorCode.RESERVED_NAME, "names that begin with %s are reserved", RESERVED_PREFIX)
            .at(token.start());
      }
    }
  }

  /** The columns of a statement's target that the queries bound so far can read. */
  public Set<String> columnsUsedOf(String target) {
    return resolver.columnsOf(List.of(target), Translation::exposedColumns);
  }

  /** Whether the last query names any relation, even a system one. */
  public boolean hasAdmittedARelation() {
    return resolver.hasBoundARelation();
  }

  /**
   * Why the queries bound so far may give other values for the same rows. It completes "the query".
   */
  public Optional<String> volatility() {
    return values.influences().volatility();
  }

  /** Throws if the queries bound so far cannot be a view's. */
  public void requireFitForView() {
    resolver.requireNoVersionFromRows();
    resolver.requireNoBranchCall();
    resolver.requireNoFeed();
  }

  StatementValues values() {
    return values;
  }

  Ingredients ingredients() {
    return values.influences().ingredients();
  }

  Resolver resolver() {
    return resolver;
  }

  Query govern(List<Token> tokens, Scope scope) {
    context.sources().rollCall().note(tokens);
    return govern(parse(tokens), scope);
  }

  QueryTree parse(List<Token> tokens) {
    return context.lake().dialect().parse(tokens, session);
  }

  Query govern(QueryTree tree, Scope scope) {

    if (scope.equals(Scope.TOP)) {
      resolver.beginQuery();
    }
    Dialect dialect = context.lake().dialect();
    dialect.check(tree, values);
    values.influences().note(tree, scope);
    tree.tableReferences().forEach(reference -> resolver.bind(reference, scope));
    // Even a query of no relation ends with its user's right to be in the lake.
    context.rights();
    if (values.hidesValues() && !context.settings().acceptsHiding()) {
      throw new TarnException(
              ErrorCode.INSUFFICIENT_PRIVILEGE,
              "query would be affected by row-level security policy or by a mask")
          .withHint("With row_security on, it gives what the rules let through.");
    }
    Translation translation = dialect.translate(tree, values, session);
    resolver.requireColumns(tree, translation);
    if (scope.equals(Scope.TOP)) {
      resolver.translated(tree, translation);
    }
    translation.parameterTypes().forEach(context.parameterTypes()::putIfAbsent);
    List<Column> described = session.describe(translation.sql());
    List<Column> columns = translation.present(described);
    return new Query(
        translation.sql(),
        described,
        scope.equals(Scope.TOP) ? translation.traced(columns, resolver::oidOf) : columns,
        translation.untypedParameters());
  }

  /** {@code target} is the column of which a mask gives the value, and absent for a policy. */
  RuleTranslation governRule(
      List<Token> expression, RuleRow row, Optional<Column> target, Scope scope) {
    Dialect dialect = context.lake().dialect();
    SessionValues own =
        new StatementValues(
            context, session, target.isPresent(), values.barriers(), values.influences());
    QueryTree tree = parseRule(expression);
    dialect.check(tree, own);
    values.influences().note(tree, scope);
    tree.tableReferences().forEach(reference -> resolver.bind(reference, scope));
    RuleTranslation translation = dialect.translateRule(tree, row, target, own, session);
    resolver.requireColumns(tree, translation.asWritten());
    if (scope.equals(Scope.TOP)) {
      resolver.translated(tree, translation.asWritten());
    }
    return translation;
  }

  /** A tree that names no table is never changed, so statements can share it. */
  private QueryTree parseRule(List<Token> expression) {
    QueryTree tree = RULES.getIfPresent(expression);
    if (tree == null) {
      tree = parse(Fragment.of("SELECT").inParentheses(expression).tokens());
      if (tree.tableReferences().isEmpty()) {
        RULES.put(expression, tree);
      }
    }
    return tree;
  }

  /**
   * Checks the expression of a new policy or mask, and resolves its names.
   *
   * @param columns what the expression may name
   * @return those of the names that it reads
   */
  public Set<String> checkRule(
      List<Token> expression, String table, List<Column> columns, Optional<Column> target) {
    List<RuleRow.Value> values =
        columns.stream()
            .map(
                column ->
                    new RuleRow.Value(
                        column.name(), column.type(), RuleCompiler.sqlOf(column.name())))
            .toList();
    RuleTranslation translation =
        governRule(
            expression,
            new RuleRow(table, values, RuleRow.Lookups.NONE),
            target.map(column -> new Column(column.name(), RuleCompiler.maskedType(column.type()))),
            Scope.TOP);
    requireFitForView();
    new RuleChecks(session, columns).require(translation, target.isPresent());
    return translation.used();
  }

  /** The value of an AT clause. */
  Constant evaluate(QueryTree value) {
    try (Pipeline own = new Pipeline(context)) {
      return own.evaluate(value);
    }
  }
}
