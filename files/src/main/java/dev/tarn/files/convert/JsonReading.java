package dev.tarn.files.convert;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;

/** SQL that takes JSON apart into structs, lists and maps. A missing key is NULL. */
final class JsonReading {
  private JsonReading() {}

  static boolean isNested(SqlType type) {
    return type instanceof SqlType.Struct
        || type instanceof SqlType.ArrayOf
        || type instanceof SqlType.MapOf;
  }

  static String sql(String jsonText, SqlType type) {
    return value("CAST(" + jsonText + " AS JSON)", type, 0);
  }

  private static String value(String json, SqlType type, int depth) {
    String item = "item" + depth;
    String kind = "json_type(" + json + ")";
    String fits;
    String value;
    if (type instanceof SqlType.ArrayOf array) {
      fits = kind + " = 'ARRAY'";
      value =
          "list_transform(json_extract("
              + json
              + ", '$[*]'), lambda "
              + item
              + ": "
              + value(item, array.element(), depth + 1)
              + ")";
    } else if (type instanceof SqlType.MapOf map) {
      fits = kind + " = 'OBJECT'";
      value =
          String.format(
              "map(list_transform(json_keys(%1$s), lambda %2$s: %3$s), list_transform(json_extract(%1$s, '$.*'), lambda %2$s: %4$s))",
              json, item, leaf(item, map.key()), value(item, map.value(), depth + 1));
    } else if (type instanceof SqlType.Struct struct) {
      String names =
          struct.fields().stream()
              .map(field -> Quoting.literal(field.name()))
              .collect(joining(", "));
      // A key that the struct lacks loses nothing as long as it is null.
      fits =
          String.format(
              "%1$s = 'OBJECT' AND CASE WHEN list_has_all([%2$s], json_keys(%3$s)) THEN true ELSE list_has_all([%2$s],"
                  + " list_filter(json_keys(%3$s), lambda key_name, key_place: json_type(json_extract(%3$s, '$.*')[key_place]) <> 'NULL')) END",
              kind, names, json);
      value =
          struct.fields().stream()
              .map(
                  field ->
                      Quoting.literal(field.name())
                          + ": "
                          + value(member(json, field.name()), field.type(), depth))
              .collect(joining(", ", "{", "}"));
    } else {
      fits = "true";
      value =
          Conversion.holdsJson(type)
              ? whole(json, type)
              : leaf("json_extract_string(" + json + ", '$')", type);
    }
    return String.format(
        "CASE WHEN coalesce(%s, 'NULL') = 'NULL' THEN NULL WHEN %s THEN %s ELSE %s END",
        kind, fits, value, Conversion.misfit());
  }

  /** JSON as a value of a type that holds it whole. */
  static String whole(String json, SqlType type) {
    return type == Simple.VARIANT
        ? "CAST(CAST(" + json + " AS JSON) AS VARIANT)"
        : leaf("CAST(" + json + " AS VARCHAR)", type);
  }

  private static String leaf(String text, SqlType type) {
    String value = Conversion.assigned(text, Simple.TEXT, type);
    return type instanceof SqlType.Decimal || type == Simple.NUMERIC
        ? Conversion.unless(NumberReading.rounds(text, type), value)
        : value;
  }

  private static String member(String json, String key) {
    // A pointer, since in a path even a quoted "*" is a wildcard.
    String path = "/" + key.replace("~", "~0").replace("/", "~1");
    return "json_extract(" + json + ", " + Quoting.literal(path) + ")";
  }
}
