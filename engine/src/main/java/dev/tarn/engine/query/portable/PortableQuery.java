package dev.tarn.engine.query.portable;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Lexer;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Reads one {@code SELECT [DISTINCT] … FROM … [JOIN … ON …] [WHERE …] [GROUP BY …]} of another
 * engine, and writes it again with every name resolved and every operation in parentheses.
 */
public final class PortableQuery {
  public static final Set<String> DIALECTS = Set.of("spark", "trino", "duckdb");

  private static final List<String> JOINS = List.of("inner", "left", "right", "full");

  /** Words that some engine reads as syntax where an alias could stand. */
  private static final Set<String> NO_ALIAS =
      Set.of(
          "anti",
          "asof",
          "cross",
          "except",
          "full",
          "group",
          "having",
          "inner",
          "intersect",
          "is",
          "isnull",
          "join",
          "lateral",
          "left",
          "limit",
          "natural",
          "notnull",
          "on",
          "order",
          "outer",
          "positional",
          "right",
          "semi",
          "union",
          "where");

  /** Something that is not known to mean the same everywhere. The message names it. */
  public static final class Obstacle extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Obstacle(String what) {
      super(what);
    }

    static Obstacle at(Token token) {
      return new Obstacle(
          token.kind() == Token.Kind.END ? "an early end" : "\"" + token.text() + "\"");
    }
  }

  private final TokenCursor cursor;
  private final Function<Token, String> tableWord;
  private final Function<List<String>, List<Column>> columnsOf;
  private final Map<String, List<Column>> sources = new LinkedHashMap<>();

  private PortableQuery(
      String dialect, String sql, Function<List<String>, List<Column>> columnsOf) {
    this.cursor = new TokenCursor(tokens(dialect, sql));
    // Spark hands a table's name to the catalog as it was written.
    this.tableWord =
        dialect.equals("spark") ? word -> sql.substring(word.start(), word.end()) : Token::text;
    this.columnsOf = columnsOf;
  }

  /**
   * The same query in Tarn's SQL.
   *
   * @param result the names of the view's columns, to which a {@code *} is held
   * @param columnsOf finds a table or a view by its name
   * @throws Obstacle if the query is not within the subset
   */
  public static String translate(
      String dialect,
      String sql,
      List<String> result,
      Function<List<String>, List<Column>> columnsOf) {
    try {
      return new PortableQuery(dialect, sql, columnsOf).query(result);
    } catch (TarnException failure) {
      if (failure.code() != ErrorCode.SYNTAX_ERROR) {
        throw failure;
      }
      throw new Obstacle("other syntax (" + failure.getMessage() + ")");
    }
  }

  // The engines disagree on escapes, variables, nested comments, and on what a double quote opens.
  private static List<Token> tokens(String dialect, String written) {
    boolean spark = dialect.equals("spark");
    for (String mark : List.of("\\", "$", "/*", spark ? "\"" : "`")) {
      if (written.contains(mark)) {
        throw new Obstacle("a " + mark);
      }
    }
    String sql = spark ? written.replace('`', '"') : written;
    List<Token> tokens = Lexer.tokens(sql);
    for (Token token : tokens) {
      String spelling = written.substring(token.start(), token.end());
      boolean plain =
          switch (token.kind()) {
            case STRING -> spelling.equals("'" + token.text() + "'");
            case QUOTED_NAME -> spelling.length() == token.text().length() + 2;
            case NUMBER ->
                spelling.matches("\\d+(\\.\\d+)?")
                    && (token.end() == sql.length()
                        || !Character.isJavaIdentifierPart(sql.charAt(token.end())));
            default -> true;
          };
      if (!plain) {
        throw new Obstacle("the spelling " + spelling);
      }
    }
    return tokens;
  }

  private String query(List<String> result) {
    expect(cursor, "select");
    boolean distinct = cursor.accept("distinct");
    TokenCursor items = new TokenCursor(cursor.until("from"));
    expect(cursor, "from");
    StringBuilder clauses = new StringBuilder(" FROM ").append(from());
    if (cursor.accept("where")) {
      clauses.append(" WHERE ").append(new Terms(cursor, sources).condition());
    }
    if (cursor.accept("group", "by")) {
      List<String> keys = cursor.list(() -> new Terms(cursor, sources).column().comparable().sql());
      clauses.append(" GROUP BY ").append(String.join(", ", keys));
    }
    expectEnd(cursor);
    List<Term> terms = items.accept("*") ? star(result) : items.list(() -> item(items));
    expectEnd(items);
    return terms.stream()
        .map(term -> (distinct ? term.comparable() : term).sql())
        .collect(joining(", ", distinct ? "SELECT DISTINCT " : "SELECT ", clauses));
  }

  private String from() {
    StringBuilder from = new StringBuilder(source());
    while (cursor.sees("join") || JOINS.stream().anyMatch(cursor::sees)) {
      String kind = cursor.sees("join") ? "inner" : cursor.next().text();
      if (!kind.equals("inner")) {
        cursor.optional("outer");
      }
      expect(cursor, "join");
      from.append(' ').append(kind).append(" JOIN ").append(source());
      expect(cursor, "on");
      from.append(" ON ").append(new Terms(cursor, sources).condition());
    }
    return from.toString();
  }

  private String source() {
    if (!cursor.peek().isName()) {
      throw Obstacle.at(cursor.peek());
    }
    List<String> name = new ArrayList<>();
    do {
      Token part = cursor.peek();
      String folded = cursor.name();
      name.add(part.kind() == Token.Kind.WORD ? tableWord.apply(part) : folded);
    } while (cursor.accept("."));
    if (cursor.sees("(")) {
      throw new Obstacle("a table function");
    }
    String alias = alias(cursor).orElse(name.get(name.size() - 1)).toLowerCase(Locale.ROOT);
    if (sources.put(alias, columnsOf.apply(name)) != null) {
      throw new Obstacle("two tables called " + alias);
    }
    return name.stream().map(Quoting::identifier).collect(joining("."))
        + " AS "
        + Quoting.identifier(alias);
  }

  private Term item(TokenCursor items) {
    Term term = new Terms(items, sources).expression();
    // The view names its columns itself.
    alias(items);
    return term;
  }

  /** A view keeps the columns that its table had when it was made. */
  private List<Term> star(List<String> result) {
    List<String> present =
        sources.values().stream()
            .flatMap(List::stream)
            .map(Column::name)
            .filter(result::contains)
            .toList();
    if (!present.equals(result)) {
      throw new Obstacle("a * that does not stand for the view's columns");
    }
    return result.stream()
        .map(
            name ->
                new Terms(new TokenCursor(new Fragment().name(name).tokens()), sources).column())
        .toList();
  }

  @CanIgnoreReturnValue
  private static Optional<String> alias(TokenCursor at) {
    Token next = at.peek();
    boolean named =
        at.accept("as")
            || next.kind() == Token.Kind.QUOTED_NAME
            || (next.kind() == Token.Kind.WORD && !NO_ALIAS.contains(next.text()));
    return named ? Optional.of(at.name()) : Optional.empty();
  }

  static void expect(TokenCursor at, String word) {
    if (!at.accept(word)) {
      throw Obstacle.at(at.peek());
    }
  }

  private static void expectEnd(TokenCursor at) {
    if (!at.atEnd()) {
      throw Obstacle.at(at.peek());
    }
  }
}
