package dev.tarn.engine.dml;

import static java.util.stream.Collectors.toSet;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.table.Table;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The assignments of {@code UPDATE … SET}. */
record SetClause(List<Item> items) {
  /** {@code path} is the column, and below it any struct fields. */
  record Item(List<Token> path, List<Token> value) {}

  /** Reads assignments up to one of {@code stops}. */
  static SetClause parse(TokenCursor cursor, String... stops) {
    cursor.expect("set");
    String[] ends = Stream.concat(Stream.of(","), Arrays.stream(stops)).toArray(String[]::new);
    return new SetClause(
        cursor.list(() -> cursor.sees("(") ? several(cursor) : List.of(one(cursor, ends))).stream()
            .flatMap(List::stream)
            .toList());
  }

  private static Item one(TokenCursor cursor, String[] ends) {
    List<Token> path = new ArrayList<>();
    do {
      path.add(Target.nameToken(cursor));
    } while (cursor.accept("."));
    if (cursor.sees("[")) {
      throw cursor.unsupported("assignment to an element").withHint("Assign the whole value.");
    }
    cursor.expect("=");
    return new Item(path, cursor.until(ends));
  }

  private static List<Item> several(TokenCursor cursor) {
    List<Token> names = cursor.listInParentheses(() -> Target.nameToken(cursor));
    cursor.expect("=");
    cursor.optional("row");
    int position = cursor.peek().start();
    List<List<Token>> values;
    if (cursor.peek(1).is("select") || cursor.peek(1).is("with")) {
      List<Token> query = cursor.parenthesized();
      List<List<Token>> aliases =
          names.stream()
              .map(name -> new Fragment().name("__tarn_" + name.text()).tokens())
              .toList();
      values =
          aliases.stream()
              .map(
                  alias ->
                      new Fragment()
                          .inParentheses(
                              Fragment.of("SELECT")
                                  .add(alias)
                                  .sql("FROM")
                                  .inParentheses(query)
                                  .sql("__tarn_values (")
                                  .list(aliases)
                                  .sql(")")
                                  .tokens())
                          .tokens())
              .toList();
    } else {
      values = cursor.listInParentheses(() -> cursor.until(","));
    }
    if (values.size() != names.size()) {
      throw new TarnException(
              ErrorCode.SYNTAX_ERROR, "number of columns does not match number of values")
          .at(position);
    }
    return IntStream.range(0, names.size())
        .mapToObj(i -> new Item(List.of(names.get(i)), values.get(i)))
        .toList();
  }

  /** The values that are not DEFAULT. */
  List<List<Token>> expressions() {
    return items.stream().map(Item::value).filter(value -> !NewRows.isDefault(value)).toList();
  }

  Set<List<String>> paths() {
    return items.stream()
        .map(item -> item.path().stream().map(Token::text).toList())
        .collect(toSet());
  }

  Set<TableColumn> assigned(Table table) {
    return items.stream().map(item -> Target.column(table, item.path().get(0))).collect(toSet());
  }

  /** The clause, with NULL for those of these columns that it leaves alone. */
  SetClause blanking(List<TableColumn> columns) {
    Stream<Item> blanks =
        columns.stream()
            .filter(column -> itemsFor(items, column.name(), 0).isEmpty())
            .map(
                column ->
                    new Item(
                        new Fragment().name(column.name()).tokens(), Fragment.of("NULL").tokens()));
    return new SetClause(Stream.concat(items.stream(), blanks).toList());
  }

  SetClause map(UnaryOperator<List<Token>> change) {
    return new SetClause(
        items.stream().map(item -> new Item(item.path(), change.apply(item.value()))).toList());
  }

  /** The new value of each of the table's columns, for a row of the target. */
  List<List<Token>> newRow(TargetRow row) {
    Table table = row.table();
    items.forEach(item -> Target.column(table, item.path().get(0)));
    return table.definition().columns().stream()
        .map(
            column ->
                newValue(column, row.column(column.name()), itemsFor(items, column.name(), 0), 1))
        .toList();
  }

  private static List<Item> itemsFor(List<Item> items, String name, int depth) {
    return items.stream().filter(item -> item.path().get(depth).text().equals(name)).toList();
  }

  /** {@code own} are the items whose first {@code depth} names lead to this column or field. */
  private static List<Token> newValue(
      TableColumn column, List<Token> old, List<Item> own, int depth) {
    if (own.isEmpty()) {
      return old;
    }
    int position = own.get(own.size() - 1).path().get(0).start();
    if (own.stream().anyMatch(item -> item.path().size() == depth)) {
      if (own.size() > 1) {
        throw new TarnException(
                ErrorCode.SYNTAX_ERROR, "multiple assignments to same column \"%s\"", column.name())
            .at(position);
      }
      return NewRows.value(own.get(0).value(), column);
    }
    List<Column> fields =
        column.type() instanceof SqlType.Struct struct ? struct.fields() : List.of();
    for (Item item : own) {
      String wanted = item.path().get(depth).text();
      if (fields.stream().noneMatch(field -> field.name().equals(wanted))) {
        throw new TarnException(
                ErrorCode.UNDEFINED_COLUMN,
                "column \"%s\" has no field \"%s\"",
                column.name(),
                wanted)
            .at(position);
      }
    }
    List<List<Token>> packed = new ArrayList<>();
    for (Column field : fields) {
      TableColumn inner =
          new TableColumn(
              column.id(), field.name(), field.type(), false, Optional.empty(), Optional.empty());
      List<Token> oldField =
          Fragment.of("struct_extract(").add(old).sql(",").string(field.name()).sql(")").tokens();
      packed.add(
          new Fragment()
              .name(field.name())
              .sql(":=")
              .add(newValue(inner, oldField, itemsFor(own, field.name(), depth), depth + 1))
              .tokens());
    }
    return Fragment.of("struct_pack(").list(packed).sql(")").tokens();
  }
}
