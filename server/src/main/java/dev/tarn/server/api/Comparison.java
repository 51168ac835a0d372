package dev.tarn.server.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What a source would bring to a target, object by object. */
final class Comparison {
  static final List<String> PARAMETERS =
      Stream.concat(Stream.of("target", "source"), Page.PARAMETERS.stream()).toList();

  /** One name can stand for two objects, of which one was dropped. */
  private static final String KEY =
      "coalesce(schema_name, ''), coalesce(table_name, ''), kind, change";

  private Comparison() {}

  static Reply read(Call call) {
    Page page = Page.of(call.query(), Page.TEXT, Page.TEXT, Page.TEXT, Page.TEXT);
    List<String> values =
        new ArrayList<>(List.of(call.query().required("target"), call.query().required("source")));
    values.addAll(page.after().orElse(List.of("", "", "", "")));
    List<ObjectNode> changes =
        call.caller()
            .run(
                "SELECT schema_name, table_name, kind, change, old_name, definition_changed, rows_added, rows_removed"
                    + " FROM branch_diff($1, $2)"
                    + " WHERE ("
                    + KEY
                    + ") > ($3, $4, $5, $6) ORDER BY "
                    + KEY
                    + page.limitClause(),
                values.toArray(String[]::new));
    return page.reply("changes", changes, "schema_name", "table_name", "kind", "change");
  }
}
