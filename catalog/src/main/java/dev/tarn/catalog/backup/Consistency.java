package dev.tarn.catalog.backup;

import dev.tarn.catalog.Database;
import java.util.List;

/** What must hold between the rows of the metadata database. */
public final class Consistency {
  private static final int MOST_OF_A_KIND = 20;

  /** Each query gives one sentence for each row that is wrong. */
  private static final List<String> FAULTS =
      List.of(
          "SELECT 'branch or tag \"' || name || '\" is at commit ' || commit_id || ', which is missing' FROM refs r WHERE NOT EXISTS (SELECT 1 FROM commits c WHERE c.id = r.commit_id)",
          "SELECT 'branch or tag \"' || name || '\" has no pin to keep its files' FROM refs r WHERE name <> 'main' AND NOT EXISTS (SELECT 1 FROM pins p WHERE p.kind IN ('branch', 'tag') AND p.name = r.name AND p.released_at IS NULL)",
          "SELECT 'commit ' || id || ' is later than the last that was counted' FROM commits WHERE id > (SELECT last_commit FROM counter)",
          "SELECT 'the name \"' || name || '\" of commit ' || from_commit || ' stands for an object that is missing' FROM names n WHERE until_commit IS NULL AND EXISTS (SELECT 1 FROM refs r WHERE r.branch_id = n.branch_id) AND NOT EXISTS (SELECT 1 FROM entries e WHERE e.branch_id = n.branch_id AND e.object_id = n.object_id)",
          "SELECT 'a grant on ' || securable || ' names role ' || grantee_id || ', which is missing' FROM grants g WHERE grantee_id <> 0 AND NOT EXISTS (SELECT 1 FROM roles r WHERE r.id = g.grantee_id)");

  private Consistency() {}

  public static List<String> faultsOf(Database database) {
    try (Bulk sql = new Bulk(database.store())) {
      return FAULTS.stream()
          .flatMap(
              query ->
                  sql
                      .list(
                          query + " LIMIT " + MOST_OF_A_KIND,
                          row -> "the metadata is inconsistent: " + row.getString(1))
                      .stream())
          .toList();
    }
  }
}
