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
import java.util.UUID;
import java.util.regex.Pattern;

/** Brings a metadata database to this release's format, and founds the lake in an empty one. */
final class Migrations {
  /** The format that this release writes. The scripts in {@code format-N/} lead from N - 1 to N. */
  static final int FORMAT_VERSION = 1;

  private Migrations() {}

  static void apply(Database database, Instant now, String founder) {
    if (versionOf(database, database.reader()) == FORMAT_VERSION) {
      return;
    }
    database.write(
        sql -> {
          int version = versionOf(database, sql);
          for (int next = version + 1; next <= FORMAT_VERSION; next++) {
            for (String part : List.of("lake", "access", "rest")) {
              statements(next, part).forEach(sql::update);
            }
          }
          if (version == 0) {
            found(sql, Sql.micros(now), founder);
          }
          return sql.update("UPDATE lake SET format_version = ?", FORMAT_VERSION);
        });
  }

  /** The database's format, or 0 if it holds no lake. */
  static int versionOf(Database database, Sql sql) {
    long version =
        database.hasTable(sql, "lake") ? sql.number("SELECT format_version FROM lake") : 0;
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

  private static List<String> statements(int version, String part) {
    try (InputStream script =
        requireNonNull(
            Migrations.class.getResourceAsStream("format-" + version + "/" + part + ".sql"))) {
      return Pattern.compile(";\r?\n")
          .splitAsStream(new String(script.readAllBytes(), UTF_8))
          .toList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static void found(Sql sql, long now, String founder) {
    sql.update("INSERT INTO lake VALUES (?, 0)", UUID.randomUUID().toString());
    sql.update("INSERT INTO counter VALUES (1, ?, 1, ?)", now, ObjectId.FIRST_OF_USERS - 1);
    sql.update("INSERT INTO commits VALUES (1, 1, NULL, ?, 'Create the lake', ?)", founder, now);
    sql.update("INSERT INTO branches VALUES (1, ?, NULL)", Ref.MAIN);
    sql.update("INSERT INTO refs VALUES (?, 1, 1, ?, ?)", Ref.MAIN, founder, now);
    Entry schema =
        new Entry(ObjectId.PUBLIC, Entry.Kind.SCHEMA, ObjectId.ROOT, "public", "", false);
    CommitWriter.insertEntry(
        sql, new BranchId(1), new CommitId(1), Change.of(Optional.empty(), schema));
  }
}
