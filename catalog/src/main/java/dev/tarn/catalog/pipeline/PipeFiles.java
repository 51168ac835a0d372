package dev.tarn.catalog.pipeline;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Conflict;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.store.Step;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One pipe's records of its files. No write here makes a loaded file one that could be loaded
 * again.
 */
public record PipeFiles(PipelineStore store, PipelineId pipe) {
  private static final String SELECT =
      "SELECT path, state, version, size_bytes, noted_at, due_at, commit_id, error FROM pipe_files WHERE pipeline_id = ?";
  private static final String UNLOADED = "pipe_files.state IN ('WAITING', 'FAILED')";
  private static final String IF_KNOWN = "ON CONFLICT (pipeline_id, path) DO UPDATE SET ";
  private static final String REPLACE =
      IF_KNOWN
          + "state = excluded.state, version = excluded.version, size_bytes = excluded.size_bytes, noted_at = excluded.noted_at,"
          + " due_at = excluded.due_at, commit_id = excluded.commit_id, error = excluded.error WHERE "
          + UNLOADED;
  private static final int NAMES_IN_A_QUERY = 250;

  /** Those of these paths that it knows. */
  public Map<String, PipeFile> find(List<String> paths) {
    return find(store.database().reader(), paths);
  }

  private Map<String, PipeFile> find(Sql sql, List<String> paths) {
    Map<String, PipeFile> known = new HashMap<>();
    for (int from = 0; from < paths.size(); from += NAMES_IN_A_QUERY) {
      List<String> some = paths.subList(from, Math.min(paths.size(), from + NAMES_IN_A_QUERY));
      sql.list(
              SELECT + " AND path IN (" + "?, ".repeat(some.size() - 1) + "?)",
              PipeFiles::read,
              Stream.concat(Stream.of(pipe.value()), some.stream()).toArray())
          .forEach(file -> known.put(file.path(), file));
    }
    return known;
  }

  /** The first of those that are to be looked at by then. */
  public List<PipeFile> due(Instant time, int limit) {
    return store
        .database()
        .reader()
        .list(
            SELECT + " AND due_at <= ? ORDER BY due_at, path LIMIT ?",
            PipeFiles::read,
            pipe.value(),
            Sql.micros(time),
            limit);
  }

  public Optional<Instant> nextDue() {
    return store
        .database()
        .reader()
        .first(
            "SELECT due_at FROM pipe_files WHERE pipeline_id = ? AND due_at IS NOT NULL ORDER BY due_at LIMIT 1",
            row -> Sql.instant(row.getLong(1)),
            pipe.value());
  }

  public List<PipeFile> after(String path, int limit) {
    return store
        .database()
        .reader()
        .list(
            SELECT + " AND path > ? ORDER BY path LIMIT ?",
            PipeFiles::read,
            pipe.value(),
            path,
            limit);
  }

  public long count(PipeFile.State state) {
    return store
        .database()
        .reader()
        .number(
            "SELECT count(*) FROM pipe_files WHERE pipeline_id = ? AND state = ?",
            pipe.value(),
            state.name());
  }

  private static PipeFile read(ResultSet row) throws SQLException {
    return new PipeFile(
        row.getString(1),
        PipeFile.State.valueOf(row.getString(2)),
        row.getString(3),
        row.getLong(4),
        Sql.instant(row.getLong(5)),
        Sql.optionalLong(row, "due_at").stream().mapToObj(Sql::instant).findFirst(),
        Sql.optionalLong(row, "commit_id").stream().mapToObj(CommitId::new).findFirst(),
        Optional.ofNullable(row.getString(8)));
  }

  /** Has each looked at. One that is known already keeps its state. */
  public void queue(Collection<PipeFile> waiting) {
    store.write(
        List.of(),
        sql -> {
          if (sql.number("SELECT count(*) FROM pipelines WHERE id = ?", pipe.value()) > 0) {
            waiting.forEach(
                file ->
                    put(
                        sql,
                        IF_KNOWN + "due_at = coalesce(pipe_files.due_at, excluded.due_at)",
                        file));
          }
        });
  }

  /** Has those that were set aside tried again. */
  public void retry(Instant now, List<Attachment> fences) {
    store.write(
        fences,
        sql ->
            sql.defer(
                "UPDATE pipe_files SET state = 'WAITING', error = NULL, noted_at = ?, due_at = ? WHERE pipeline_id = ? AND state = 'FAILED'",
                Sql.micros(now),
                Sql.micros(now),
                pipe.value()));
  }

  /**
   * Stores what looking at some files has shown, and forgets those that went before they were
   * loaded.
   */
  public void update(Collection<PipeFile> files, Collection<String> gone, List<Attachment> fences) {
    store.write(
        fences,
        sql -> {
          for (PipeFile file : files) {
            if (file.isLoaded()) {
              sql.defer(
                  "UPDATE pipe_files SET state = ?, noted_at = ?, error = ?, due_at = NULL WHERE pipeline_id = ? AND path = ?",
                  file.state().name(),
                  Sql.micros(file.notedAt()),
                  file.error().map(Step::storableError).orElse(null),
                  pipe.value(),
                  file.path());
            } else {
              put(sql, REPLACE, file);
            }
          }
          gone.forEach(
              path ->
                  sql.defer(
                      "DELETE FROM pipe_files WHERE pipeline_id = ? AND path = ? AND " + UNLOADED,
                      pipe.value(),
                      path));
        });
  }

  /** Records these files as loaded by its commit, which is rejected if another has loaded one. */
  public Attachment loading(List<PipeFile> files, Instant now) {
    return new Attachment() {
      @Override
      public Optional<Conflict> check(Sql sql) {
        return find(sql, files.stream().map(PipeFile::path).toList()).values().stream()
            .filter(PipeFile::isLoaded)
            .findAny()
            .map(
                file ->
                    new Conflict.Aborted(
                        new TarnException(
                            ErrorCode.OBJECT_IN_USE,
                            "\"%s\" has been loaded meanwhile",
                            file.path())));
      }

      @Override
      public void write(Sql sql, CommitId commit) {
        for (PipeFile file : files) {
          put(
              sql,
              REPLACE,
              new PipeFile(
                  file.path(),
                  PipeFile.State.LOADED,
                  file.version(),
                  file.bytes(),
                  now,
                  Optional.empty(),
                  Optional.of(commit),
                  Optional.empty()));
        }
      }
    };
  }

  private void put(Sql sql, String ifKnown, PipeFile file) {
    sql.appendOr(
        ifKnown,
        "pipe_files",
        pipe.value(),
        file.path(),
        file.state().name(),
        file.version(),
        file.bytes(),
        Sql.micros(file.notedAt()),
        file.dueAt().map(Sql::micros).orElse(null),
        file.commit().map(CommitId::value).orElse(null),
        file.error().map(Step::storableError).orElse(null));
  }
}
