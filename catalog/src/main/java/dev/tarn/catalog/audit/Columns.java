package dev.tarn.catalog.audit;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.store.Step;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Records as the rows of their tables, and back. */
final class Columns {
  /** A name is part of an index, whose keys PostgreSQL limits, and a login can claim any. */
  private static final int MAX_NAME = 255;

  private static final int REPLACEMENT = 0xFFFD;

  private Columns() {}

  /** A text that the database refused would hold up every record behind it. */
  static String storable(String text, int limit) {
    if (text.length() <= limit && Step.isStorable(text)) {
      return text;
    }
    StringBuilder kept = new StringBuilder();
    text.codePoints()
        .limit(limit)
        .forEach(each -> kept.appendCodePoint(Step.isStorable(each) ? each : REPLACEMENT));
    return kept.length() < text.length() ? kept + "…" : kept.toString();
  }

  private static @Nullable String name(Optional<String> name) {
    return name.map(whole -> storable(whole, MAX_NAME)).orElse(null);
  }

  static @Nullable Object[] of(AuditEvent event) {
    return row(
        event.act(),
        event.kind().name(),
        event.allowed() ? 1 : 0,
        event.query().orElse(null),
        event.objects().stream().map(Columns::text).collect(joining()),
        event.detail().orElse(null),
        event.outcome().map(Outcome::name).orElse(null),
        event.commit().map(CommitId::value).orElse(null));
  }

  static @Nullable Object[] of(QueryRun run) {
    return row(
        run.act(),
        run.allowed() ? 1 : 0,
        TimeUnit.MICROSECONDS.convert(run.duration()),
        run.rows(),
        run.bytes(),
        run.error().orElse(null));
  }

  private static @Nullable Object[] row(Act act, @Nullable Object... rest) {
    Actor actor = act.actor();
    @Nullable Object[] first = {
      Sql.micros(act.at()),
      act.id(),
      actor.role().map(RoleId::value).orElse(null),
      name(actor.user()),
      name(actor.actingRole()),
      actor.door(),
      name(actor.peer()),
      actor.session().orElse(null),
      name(act.branch()),
      act.text().orElse(null),
      act.sqlState().orElse(null)
    };
    @Nullable Object[] all = Arrays.copyOf(first, first.length + rest.length);
    System.arraycopy(rest, 0, all, first.length, rest.length);
    return all;
  }

  static AuditEvent event(ResultSet row) throws SQLException {
    return new AuditEvent(
        act(row),
        AuditEvent.Kind.valueOf(row.getString("kind")),
        row.getInt("allowed") == 1,
        number(row, "query_id"),
        objects(row.getString("objects")),
        text(row, "detail"),
        text(row, "outcome").map(Outcome::valueOf),
        number(row, "commit_id").map(CommitId::new));
  }

  static QueryRun run(ResultSet row) throws SQLException {
    return new QueryRun(
        act(row),
        row.getInt("allowed") == 1,
        Duration.of(row.getLong("micros"), ChronoUnit.MICROS),
        row.getLong("row_count"),
        row.getLong("byte_count"),
        text(row, "error"));
  }

  private static Act act(ResultSet row) throws SQLException {
    return new Act(
        Sql.instant(row.getLong("at")),
        row.getLong("id"),
        new Actor(
            number(row, "role_id").map(RoleId::new),
            text(row, "user_name"),
            text(row, "acting_role"),
            row.getString("door"),
            text(row, "peer"),
            number(row, "session_id")),
        text(row, "branch"),
        text(row, "sql"),
        text(row, "sqlstate"));
  }

  private static Optional<String> text(ResultSet row, String column) throws SQLException {
    return Optional.ofNullable(row.getString(column));
  }

  private static Optional<Long> number(ResultSet row, String column) throws SQLException {
    return Sql.optionalLong(row, column).stream().boxed().findAny();
  }

  /** A sign for whether it was known, the name's length, a colon and the name: {@code +3:s.t}. */
  private static String text(AuditEvent.Touched object) {
    String name = storable(object.name(), Act.MAX_TEXT);
    return (object.known() ? "+" : "-") + name.length() + ":" + name;
  }

  private static List<AuditEvent.Touched> objects(String text) {
    List<AuditEvent.Touched> objects = new ArrayList<>();
    for (int at = 0; at < text.length(); ) {
      int start = text.indexOf(':', at) + 1;
      int end = start + Integer.parseInt(text, at + 1, start - 1, 10);
      objects.add(new AuditEvent.Touched(text.substring(start, end), text.charAt(at) == '+'));
      at = end;
    }
    return objects;
  }
}
