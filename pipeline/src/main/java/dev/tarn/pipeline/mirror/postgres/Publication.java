package dev.tarn.pipeline.mirror.postgres;

import static java.util.stream.Collectors.toMap;

import dev.tarn.common.Quoting;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;

/**
 * The list of tables whose changes the source sends. It names each table, since one of a whole
 * schema would take in new tables without a key, whose updates the source would then refuse.
 */
final class Publication {
  private static final String OPTIONS =
      "(publish = 'insert, update, delete, truncate', publish_via_partition_root = true)";

  private final Link link;
  private final String name;
  private final String quoted;

  Publication(Link link, String name) {
    this.link = link;
    this.name = name;
    quoted = Quoting.identifier(name);
  }

  /** Locks no table that is already there. */
  void add(Collection<Relation> tables) {
    Optional<Boolean> intact =
        link.first(
            "SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate AND pubviaroot FROM pg_publication WHERE pubname = ?",
            row -> row.getBoolean(1),
            name);
    if (!intact.orElse(false)) {
      // Made anew, its tables are known to have missed changes.
      link.execute(
          "DROP PUBLICATION IF EXISTS "
              + quoted
              + "; CREATE PUBLICATION "
              + quoted
              + " WITH "
              + OPTIONS);
    }
    Set<Long> present = members().keySet();
    for (Relation table : tables) {
      if (!present.contains(table.oid())) {
        link.execute("ALTER PUBLICATION " + quoted + " ADD TABLE " + table.alone());
      }
    }
  }

  void removeIf(LongPredicate unwanted) {
    members()
        .forEach(
            (oid, title) -> {
              if (unwanted.test(oid)) {
                link.execute("ALTER PUBLICATION " + quoted + " DROP TABLE ONLY " + title);
              }
            });
  }

  private Map<Long, String> members() {
    return link
        .list(
            "SELECT prrelid, prrelid::regclass::text FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid WHERE pubname = ?",
            row -> Map.entry(row.getLong(1), row.getString(2)),
            name)
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  void drop() {
    link.execute("DROP PUBLICATION IF EXISTS " + quoted);
  }
}
