package dev.tarn.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Brings a metadata database to this release's format, and founds the lake in an empty one. */
public final class Migrations {
  /** The format that this release writes. The scripts in {@code format-N/} lead from N - 1 to N. */
  public static final int FORMAT_VERSION = 1;

  private static final Pattern CREATED =
      Pattern.compile("^CREATE (?:TABLE|(?:UNIQUE )?INDEX) (\\w+)", Pattern.MULTILINE);

  private static final Pattern TABLE = Pattern.compile("^CREATE TABLE (\\w+)", Pattern.MULTILINE);

  private Migrations() {}

  static void apply(Database database, Instant now, String founder) {
    if (versionOf(database, database.reader()) == FORMAT_VERSION) {
      requireWhole(database);
      return;
    }
    try {
      // Of several nodes that start at once, the first to get the lock does the work.
      database.repeat(sql -> migrate(database, sql, Sql.micros(now), founder));
    } catch (Database.DoubtfulCommit doubt) {
      throw TarnException.of(doubt);
    }
  }

  private static int migrate(Database database, Sql sql, long now, String founder) {
    int version = versionOf(database, sql);
    for (int next = version + 1; next <= FORMAT_VERSION; next++) {
      List<String> statements = statements(next);
      requireFreeNames(database, sql, statements);
      statements.forEach(statement -> sql.defer(database.store().adapt(statement)));
    }
    if (version == 0) {
      found(sql, UUID.randomUUID().toString(), now, founder);
    }
    return sql.update("UPDATE lake SET format_version = ?", FORMAT_VERSION);
  }

  /** The database's format, or 0 if it holds no lake. */
  static int versionOf(Database database, Sql sql) {
    if (!relations(database, sql).containsAll(List.of("lake", "warehouse_roots"))) {
      return 0;
    }
    long version = sql.number("SELECT format_version FROM lake");
    if (version > FORMAT_VERSION) {
      throw new TarnException(
              ErrorCode.WRONG_STATE,
              "the lake in %s has format version %d, but this Tarn reads only up to version %d",
              database.description(),
              version,
              FORMAT_VERSION)
          .withHint("A newer Tarn wrote it. Open it with that release or a later one.");
    }
    return (int) version;
  }

  /** Throws if the statements would make what exists. */
  public static void requireFreeNames(Database database, Sql sql, List<String> statements) {
    List<String> taken = created(statements).filter(relations(database, sql)::contains).toList();
    if (!taken.isEmpty()) {
      throw new TarnException(
              ErrorCode.WRONG_STATE,
              "%s holds tables of another program under names that Tarn needs: %s",
              database.description(),
              String.join(", ", taken))
          .withHint(
              "Give Tarn a database of its own, or a schema with ?options=-csearch_path%%3DNAME.");
    }
  }

  private static void requireWhole(Database database) {
    Set<String> present = relations(database, database.reader());
    List<String> missing =
        created(statements(FORMAT_VERSION)).filter(name -> !present.contains(name)).toList();
    if (!missing.isEmpty()) {
      throw new TarnException(
              ErrorCode.DAMAGED_DATA,
              "the lake in %s lacks tables or indexes that Tarn needs: %s",
              database.description(),
              String.join(", ", missing))
          .withHint(
              "They were dropped, or a build from before this format was settled made the lake.");
    }
  }

  private static Stream<String> created(List<String> statements) {
    return CREATED
        .matcher(String.join("\n", statements))
        .results()
        .map(created -> created.group(1));
  }

  private static Set<String> relations(Database database, Sql sql) {
    return Set.copyOf(sql.list(database.store().relations(), row -> row.getString(1)));
  }

  /** The tables that the formats up to this one have. */
  public static List<String> tables(int version) {
    return IntStream.rangeClosed(1, version)
        .boxed()
        .flatMap(each -> statements(each).stream())
        .flatMap(statement -> TABLE.matcher(statement).results())
        .map(created -> created.group(1))
        .toList();
  }

  /** What leads from the format before to this one. */
  public static List<String> statements(int version) {
    return Stream.of(
            "lake",
            "access",
            "rest",
            "upkeep",
            "cleanup",
            "governance",
            "locations",
            "logins",
            "audit",
            "ancestry",
            "lineage",
            "sources",
            "pipelines",
            "mirrors",
            "pipes",
            "streams",
            "tasks",
            "refreshes",
            "sharing",
            "purges",
            "compute",
            "backups")
        .map(part -> script("format-" + version + "/" + part + ".sql"))
        .flatMap(Pattern.compile(";\r?\n")::splitAsStream)
        .filter(statement -> !statement.isBlank())
        .toList();
  }

  private static String script(String name) {
    try (InputStream script = requireNonNull(Migrations.class.getResourceAsStream(name))) {
      return new String(script.readAllBytes(), UTF_8);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Gives a database that has the tables their first rows. */
  public static void found(Sql sql, String lakeId, long now, String founder) {
    sql.append("lake", lakeId, 0);
    sql.append("counter", 1, now, 1, ObjectId.FIRST_OF_USERS - 1, 0);
    sql.append("commits", 1, 1, null, founder, "Create the lake", now, null, null, 1);
    sql.append("branches", 1, Ref.MAIN, null);
    sql.append("refs", Ref.MAIN, 1, 1, founder, now, 0, null);
    Entry schema =
        new Entry(ObjectId.PUBLIC, Entry.Kind.SCHEMA, ObjectId.ROOT, "public", "", false);
    Ledger.appendEntry(sql, new BranchId(1), 1, Change.of(Optional.empty(), schema), schema);
    Ledger.appendName(sql, new BranchId(1), 1, schema);
  }
}
