package dev.tarn.dialect;

import dev.tarn.common.Column;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.dialect.syntax.Markers;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * One entry of a FROM clause.
 *
 * @param name its alias, or else its name in as many parts as were written
 * @param alias what the translation calls it, quoted
 * @param complete whether {@code fields} are all its columns
 * @param optional whether an outer join may leave it out
 */
record Relation(
    List<String> name,
    Naming naming,
    String alias,
    List<Field> fields,
    boolean complete,
    boolean optional) {
  /** What a relation's name stands for. */
  enum Naming {
    /** A table, whose name may also be written with its schema. */
    TABLE,
    ALIAS,
    /** A function of one column, for which the name alone stands. */
    SCALAR
  }

  boolean answersTo(List<String> qualifier) {
    int shared = Math.min(name.size(), qualifier.size());
    return shared > 0
        && (naming == Naming.TABLE || qualifier.size() == 1)
        && name.subList(name.size() - shared, name.size())
            .equals(qualifier.subList(qualifier.size() - shared, qualifier.size()));
  }

  /** All its columns as one value. */
  Term wholeRow() {
    if (naming == Naming.SCALAR) {
      return fields.get(0).value();
    } else if (!complete) {
      return Term.column(alias, Term.OPAQUE);
    }
    // The columns that identify a row of a statement's target are no part of it.
    List<Field> fields =
        this.fields.stream().filter(field -> !field.name().startsWith(Markers.INTERNAL)).toList();
    List<String> names = Field.distinctNames(fields);
    StringJoiner packed = new StringJoiner(", ", "struct_pack(", ")");
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      Term value = fields.get(i).value();
      packed.add(Quoting.identifier(names.get(i)) + " := " + value.sql());
      columns.add(
          new Column(
              names.get(i),
              value.type().equals(SqlType.Decimal.DEFAULT) ? value.shownType() : value.type()));
    }
    Term row =
        Term.of(packed.toString(), new SqlType.Struct(columns), new Term.Row(Field.values(fields)));
    // Nothing else tells a row that a join left out from one that is there.
    return optional
        ? Term.of(
            "CASE WHEN NOT "
                + Comparisons.nullTest(row, true).sql()
                + " THEN "
                + row.sql()
                + " END",
            row.type(),
            row.origin())
        : row;
  }

  Relation optionalIf(boolean leftOut) {
    return new Relation(name, naming, alias, fields, complete, optional || leftOut);
  }
}
