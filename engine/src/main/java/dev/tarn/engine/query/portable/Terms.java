package dev.tarn.engine.query.portable;

import static dev.tarn.engine.query.portable.PortableQuery.expect;

import dev.tarn.common.Column;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.query.portable.PortableQuery.Obstacle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads expressions, and checks their types, since an operator's meaning depends on them. */
final class Terms {
  private static final List<String> COMPARISONS = List.of("=", "<>", "!=", "<", "<=", ">", ">=");
  private static final Pattern VALUE_KEYWORD =
      Pattern.compile("current_.*|localtime(stamp)?|(session_)?user|null");
  private static final Pattern ISO_DATE = Pattern.compile("\\d{4}-\\d{2}-\\d{2}");

  private final TokenCursor cursor;
  private final Map<String, List<Column>> sources;

  /** {@code sources} has the columns of each table, by its alias in lower case. */
  Terms(TokenCursor cursor, Map<String, List<Column>> sources) {
    this.cursor = cursor;
    this.sources = sources;
  }

  String condition() {
    return expression().as(Simple.BOOLEAN);
  }

  Term expression() {
    return connected("or", () -> connected("and", this::negation));
  }

  private Term connected(String word, Supplier<Term> operand) {
    Term term = operand.get();
    while (cursor.accept(word)) {
      term = truth(term.as(Simple.BOOLEAN), word, operand.get().as(Simple.BOOLEAN));
    }
    return term;
  }

  private Term negation() {
    return cursor.accept("not") ? truth("NOT", negation().as(Simple.BOOLEAN)) : predicate();
  }

  // Predicates do not chain, since the engines rank them differently.
  private Term predicate() {
    Term left = sum();
    if (COMPARISONS.stream().anyMatch(cursor::sees)) {
      return truth(left.sql(), cursor.next().text(), left.against(sum()));
    } else if (cursor.accept("is")) {
      String test = cursor.accept("not") ? "IS NOT NULL" : "IS NULL";
      expect(cursor, "null");
      // PostgreSQL's answer for a struct depends on its fields.
      if (left.type() instanceof SqlType.Struct) {
        throw new Obstacle("IS NULL of a struct");
      }
      return truth(left.sql(), test);
    }
    String not = cursor.accept("not") ? "NOT" : "";
    if (cursor.accept("in")) {
      List<String> values = cursor.listInParentheses(() -> left.against(sum()));
      return truth(left.sql(), not, "IN (" + String.join(", ", values) + ")");
    } else if (cursor.accept("between")) {
      String low = left.against(sum());
      expect(cursor, "and");
      return truth(left.sql(), not, "BETWEEN", low, "AND", left.against(sum()));
    } else if (cursor.accept("like")) {
      // Only a constant is known to have no backslash.
      return truth(left.as(Simple.TEXT), not, "LIKE", Quoting.literal(cursor.string()));
    } else if (!not.isEmpty()) {
      throw Obstacle.at(cursor.peek());
    }
    return left;
  }

  private Term sum() {
    Term term = product();
    while (cursor.sees("+") || cursor.sees("-")) {
      term = term.with(cursor.next().text(), product());
    }
    return term;
  }

  private Term product() {
    Term term = primary();
    while (cursor.accept("*")) {
      term = term.with("*", primary());
    }
    return term;
  }

  private Term primary() {
    Token token = cursor.peek();
    if (cursor.accept("(")) {
      Term inner = expression();
      expect(cursor, ")");
      return inner;
    } else if (token.kind() == Token.Kind.STRING) {
      return new Term(cursor.next().sql() + "::text", Simple.TEXT);
    } else if (token.kind() == Token.Kind.NUMBER || token.is("-")) {
      return number();
    } else if (token.is("true") || token.is("false")) {
      return truth(cursor.next().text());
    } else if (token.is("date")
        && cursor.peek(1).kind() == Token.Kind.STRING
        && ISO_DATE.matcher(cursor.peek(1).text()).matches()) {
      expect(cursor, "date");
      return new Term("DATE " + cursor.next().sql(), Simple.DATE);
    }
    return cursor.peek(1).is("(") ? aggregate() : column();
  }

  private Term number() {
    String sign = cursor.accept("-") ? "-" : "";
    if (cursor.peek().kind() != Token.Kind.NUMBER) {
      throw new Obstacle("a minus before something that is not a constant");
    }
    String digits = cursor.next().text();
    String sql = "(" + sign + digits + ")";
    int point = digits.indexOf('.');
    return point < 0
        ? Term.exact(sql, Math.max(digits.length(), 10), 0)
        : Term.exact(sql, point, digits.length() - point - 1);
  }

  private Term aggregate() {
    Token function = cursor.next();
    if (Stream.of("count", "sum", "min", "max").noneMatch(function::is)) {
      throw Obstacle.at(function);
    }
    expect(cursor, "(");
    if (function.is("count") && cursor.accept("*", ")")) {
      return Term.of("count(*)", Simple.BIGINT);
    }
    boolean distinct = cursor.accept("distinct");
    Term argument = expression();
    expect(cursor, ")");
    String call = function.text() + (distinct ? "(DISTINCT " : "(") + argument.sql() + ")";
    if (function.is("sum") && argument.type() == Simple.DOUBLE && !distinct) {
      return new Term(call, Simple.DOUBLE);
    }
    SqlType type = argument.comparable().type();
    if (!function.is("sum")) {
      return Term.of(call, function.is("count") ? Simple.BIGINT : type);
    } else if (type instanceof SqlType.Decimal number) {
      return new Term(call, new SqlType.Decimal(SqlType.Decimal.MAX_PRECISION, number.scale()));
    }
    throw new Obstacle("a sum of " + type.sqlName());
  }

  /** These engines find a column whatever its case, so only one may match. */
  Term column() {
    Token first = cursor.peek();
    if (!first.isName()
        || (first.kind() == Token.Kind.WORD && VALUE_KEYWORD.matcher(first.text()).matches())) {
      throw Obstacle.at(first);
    }
    List<String> name = cursor.dottedName();
    List<Term> matches = new ArrayList<>();
    sources.forEach(
        (alias, columns) -> {
          if (name.size() == 1 || (name.size() == 2 && name.get(0).equalsIgnoreCase(alias))) {
            columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(name.get(name.size() - 1)))
                .map(
                    column ->
                        Term.of(
                            Quoting.identifier(alias) + "." + Quoting.identifier(column.name()),
                            column.type()))
                .forEach(matches::add);
          }
        });
    if (matches.size() != 1) {
      throw Obstacle.at(Token.of(Token.Kind.WORD, String.join(".", name)));
    }
    return matches.get(0);
  }

  private static Term truth(String... parts) {
    return new Term("(" + String.join(" ", parts) + ")", Simple.BOOLEAN);
  }
}
