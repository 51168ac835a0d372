package dev.tarn.engine.property;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A generated table as PostgreSQL has it now. Its key {@code id} is not among the fields. */
record Shape(String name, List<Field> fields) {
  record Field(String name, Kind kind, boolean notNull) {
    /** One of its type's forms, applied to this column of a relation. */
    String in(String form, String qualifier) {
      return form.replace("#", qualifier + name);
    }
  }

  static List<Shape> all(Twins twins) throws SQLException {
    Map<String, List<Field>> tables = new TreeMap<>();
    for (String row :
        twins
            .onPostgres(
                "",
                """
        SELECT relname, attname, format_type(atttypid, atttypmod), attnotnull
        FROM pg_class c JOIN pg_attribute a ON attrelid = c.oid
        WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'
          AND attnum > 0 AND NOT attisdropped AND attname <> 'id'""")
            .rows()) {
      List<String> parts = List.of(row.split("\\|"));
      tables
          .computeIfAbsent(parts.get(0), unused -> new ArrayList<>())
          .add(new Field(parts.get(1), Kind.of(parts.get(2)), parts.get(3).equals("t")));
    }
    return tables.entrySet().stream()
        .map(table -> new Shape(table.getKey(), table.getValue()))
        .toList();
  }
}
