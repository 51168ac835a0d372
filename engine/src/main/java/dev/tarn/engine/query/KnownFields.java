package dev.tarn.engine.query;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Column;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.dialect.RuleRow;
import dev.tarn.engine.govern.Spots;
import dev.tarn.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Shows a column to a rule with the fields that it had when the rule was made, under the names that
 * they had then.
 *
 * @param names those names, by field id
 */
record KnownFields(Table table, Map<Integer, String> names) {
  /** {@code path} leads to the value in this version of the table. */
  RuleRow.Value of(List<String> path, RuleRow.Value value) {
    if (value.type() instanceof SqlType.Struct struct) {
      List<RuleRow.Value> known = new ArrayList<>();
      for (Column field : struct.fields()) {
        List<String> below = Spots.below(path, field.name());
        table
            .fieldId(below)
            .map(names::get)
            .ifPresent(
                name ->
                    known.add(
                        of(
                            below,
                            new RuleRow.Value(
                                name, field.type(), Spots.fieldSql(value.sql(), field.name())))));
      }
      String packed =
          known.stream()
              .map(field -> Quoting.identifier(field.name()) + " := " + field.sql())
              .collect(
                  joining(
                      ", ",
                      "(CASE WHEN " + value.sql() + " IS NOT NULL THEN struct_pack(",
                      ") END)"));
      boolean same =
          known.stream()
                  .map(RuleRow.Value::sql)
                  .toList()
                  .equals(
                      known.stream()
                          .map(field -> Spots.fieldSql(value.sql(), field.name()))
                          .toList())
              && known.size() == struct.fields().size();
      return same
          ? value
          : new RuleRow.Value(
              value.name(),
              new SqlType.Struct(
                  known.stream().map(field -> new Column(field.name(), field.type())).toList()),
              packed);
    } else if (value.type() instanceof SqlType.ArrayOf array) {
      return each(Spots.below(path, "element"), array.element(), value.sql())
          .map(
              list -> new RuleRow.Value(value.name(), new SqlType.ArrayOf(list.type()), list.sql()))
          .orElse(value);
    } else if (value.type() instanceof SqlType.MapOf map) {
      return each(Spots.below(path, "value"), map.value(), "map_values(" + value.sql() + ")")
          .map(
              list ->
                  new RuleRow.Value(
                      value.name(),
                      new SqlType.MapOf(map.key(), list.type()),
                      "map(map_keys(" + value.sql() + "), " + list.sql() + ")"))
          .orElse(value);
    }
    return value;
  }

  /** The SQL of the list and the type of its elements, if they have changed. */
  private Optional<RuleRow.Value> each(List<String> path, SqlType element, String list) {
    RuleRow.Value stored = new RuleRow.Value("", element, "__tarn_known" + path.size());
    return Optional.of(of(path, stored))
        .filter(known -> !known.equals(stored))
        .map(
            known ->
                new RuleRow.Value(
                    "",
                    known.type(),
                    "list_transform("
                        + list
                        + ", lambda "
                        + stored.sql()
                        + ": "
                        + known.sql()
                        + ")"));
  }
}
