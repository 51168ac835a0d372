package dev.tarn.dialect;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Quoting;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * A translated query, whose columns can still be converted before its SQL is written.
 *
 * @param complete whether {@code fields} are its columns; if not, only DuckDB can tell them
 * @param writer gives the SQL for any values made of the fields' own
 */
record Shape(List<Field> fields, boolean complete, Function<List<Term>, String> writer) {
  /** A query of which nothing but the SQL is known. */
  static Shape opaque(String sql) {
    return new Shape(List.of(), false, values -> sql);
  }

  /** A query whose SQL is final. It is wrapped in another if a column has to be converted. */
  static Shape fixed(String sql, List<Field> columns) {
    List<Field> fields = new ArrayList<>();
    columns.forEach(
        column ->
            fields.add(new Field(column.name(), column.value().asColumn("c" + fields.size()))));
    List<String> own = Term.sqlOf(Field.values(fields));
    return new Shape(
        fields,
        true,
        values ->
            Term.sqlOf(values).equals(own)
                ? sql
                : "SELECT "
                    + selectList(fields, values)
                    + " FROM ("
                    + sql
                    + ") AS converted("
                    + String.join(", ", own)
                    + ")");
  }

  static String selectList(List<Field> fields, List<Term> values) {
    return IntStream.range(0, fields.size())
        .mapToObj(
            i ->
                values.get(i).sql()
                    + (fields.get(i).name().isEmpty()
                        ? ""
                        : " AS " + Quoting.identifier(fields.get(i).name())))
        .collect(joining(", "));
  }

  String sql() {
    return writer.apply(Field.values(fields));
  }

  Shape withValues(List<Term> values) {
    return new Shape(
        IntStream.range(0, fields.size())
            .mapToObj(i -> new Field(fields.get(i).name(), values.get(i)))
            .toList(),
        complete,
        writer);
  }

  /** The query with text for its untyped columns. */
  Shape settled() {
    return withValues(Field.values(fields).stream().map(Casts::settle).toList());
  }

  Shape wrapped(UnaryOperator<String> around) {
    return new Shape(fields, complete, writer.andThen(around));
  }
}
