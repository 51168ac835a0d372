package dev.tarn.dialect;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** A column that a name can reach, or that a query gives. */
record Field(String name, Term value) {
  /** Names for DuckDB, which would take two that differ only in case for the same. */
  static List<String> distinctNames(List<Field> fields) {
    Set<String> taken = new HashSet<>();
    List<String> names = new ArrayList<>();
    for (Field field : fields) {
      names.add(
          taken.add(field.name().toLowerCase(Locale.ROOT))
              ? field.name()
              : field.name() + Scope.RENAMED + names.size());
    }
    return names;
  }

  static List<Term> values(List<Field> fields) {
    return fields.stream().map(Field::value).toList();
  }
}
