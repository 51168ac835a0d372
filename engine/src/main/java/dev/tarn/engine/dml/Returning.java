package dev.tarn.engine.dml;

import dev.tarn.common.Column;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.Query;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A RETURNING list. It is evaluated over the staged rows, so whatever it reads of the statement's
 * other tables is carried along with them.
 */
final class Returning {
  private final Pipeline pipeline;
  private final List<Token> with;
  private final TargetRow row;
  private final List<TableColumn> columns;
  private final Optional<List<Token>> others;
  private final List<List<Token>> carriedItems = new ArrayList<>();
  private final List<Column> carried = new ArrayList<>();
  private final List<List<Token>> items = new ArrayList<>();

  /** {@code others} is the FROM or USING list. */
  Returning(
      Pipeline pipeline,
      List<Token> with,
      TargetRow row,
      Optional<List<Token>> others,
      List<Token> list) {
    this.pipeline = pipeline;
    this.with = with;
    this.row = row;
    this.columns = row.table().definition().columns();
    this.others = others;
    TokenCursor cursor = new TokenCursor(list);
    cursor.list(() -> cursor.until(",")).forEach(this::addItem);
    cursor.expectEnd();
  }

  static Optional<List<Token>> parse(TokenCursor cursor) {
    return cursor.accept("returning")
        ? Optional.of(Clauses.until(cursor, "from"))
        : Optional.empty();
  }

  /** The select items that the statement's query must add, each after a comma. */
  List<Token> carriedItems() {
    Fragment fragment = new Fragment();
    carriedItems.forEach(item -> fragment.sql(",").add(item));
    return fragment.tokens();
  }

  List<Column> carried() {
    return carried;
  }

  private void addItem(List<Token> item) {
    boolean all = item.size() == 1 && item.get(0).is("*");
    boolean allOfOne = item.size() == 3 && item.get(2).is("*");
    if (all || (allOfOne && item.get(0).text().equals(row.label()))) {
      columns.forEach(column -> items.add(row.column(column.name())));
    }
    if (others.isPresent() && (all || (allOfOne && !item.get(0).text().equals(row.label())))) {
      List<Column> found = bindInOthers(item);
      carriedItems.add(all ? everyOtherColumn() : item);
      found.forEach(
          column ->
              items.add(new Fragment().name(carry(column)).sql("AS").name(column.name()).tokens()));
    } else if (!all && !(allOfOne && item.get(0).text().equals(row.label()))) {
      items.add(others.isEmpty() ? item : withCarriedColumns(item));
    }
  }

  private List<Token> everyOtherColumn() {
    Stream<String> own =
        Stream.concat(columns.stream().map(TableColumn::name), Stream.of(Scan.ROW, Scan.ROW_ID));
    return Fragment.of("* EXCLUDE (")
        .list(own.map(name -> new Fragment().name(row.label(), name).tokens()).toList())
        .sql(")")
        .tokens();
  }

  /** Replaces each reference that the other tables can answer. Subqueries keep their own. */
  private List<Token> withCarriedColumns(List<Token> item) {
    Fragment result = new Fragment();
    TokenCursor cursor = new TokenCursor(item);
    Token previous = Token.of(Token.Kind.SYMBOL, ",");
    while (!cursor.atEnd()) {
      if (cursor.sees("(", "select") || cursor.sees("(", "with")) {
        result.inParentheses(cursor.parenthesized());
        continue;
      }
      int length = cursor.peek(1).is(".") && cursor.peek(2).isName() ? 3 : 1;
      List<Token> reference =
          Stream.generate(cursor::next).limit(cursor.peek().isName() ? length : 1).toList();
      Optional<Column> found =
          mayBeOthers(previous, reference, cursor.peek())
              ? findInOthers(reference)
              : Optional.empty();
      if (found.isPresent()) {
        carriedItems.add(reference);
        result.name(carry(found.get()));
        if (reference.size() == item.size()) {
          result.sql("AS").name(found.get().name());
        }
      } else {
        result.add(reference);
      }
      previous = reference.get(reference.size() - 1);
    }
    return result.tokens();
  }

  private boolean mayBeOthers(Token previous, List<Token> reference, Token next) {
    String first = reference.get(0).text();
    boolean own =
        reference.size() == 1
            ? columns.stream().anyMatch(column -> column.name().equals(first))
            : first.equals(row.label());
    return !own && ColumnWords.mayBeColumn(previous, reference.get(0), next);
  }

  private Optional<Column> findInOthers(List<Token> reference) {
    try {
      List<Token> quoted =
          new Fragment()
              .name(
                  reference.stream().filter(Token::isName).map(Token::text).toArray(String[]::new))
              .tokens();
      return Optional.of(bindInOthers(quoted).get(0));
    } catch (TarnException notAColumnOfTheirs) {
      pipeline.context().cancellation().check();
      return Optional.empty();
    }
  }

  // Apart, so that these relations are not among those which the statement's own query opens.
  private List<Column> bindInOthers(List<Token> item) {
    try (Pipeline apart = new Pipeline(pipeline.context())) {
      return apart
          .bind(
              new Fragment()
                  .add(with)
                  .sql("SELECT")
                  .add(item)
                  .sql("FROM")
                  .add(others.orElseThrow())
                  .tokens())
          .storableColumns();
    }
  }

  private String carry(Column column) {
    carried.add(new Column("__tarn_carried" + carried.size(), column.type()));
    return carried.get(carried.size() - 1).name();
  }

  /** Binds the list over a staging table that has the target's columns and the carried ones. */
  Query bind(String stage, WriteRules rules) {
    String view = rules.shown(stage, carried);
    return pipeline.bind(
        new Fragment()
            .add(with)
            .sql("SELECT")
            .list(items)
            .sql("FROM")
            .add(row.from(view))
            .tokens());
  }
}
