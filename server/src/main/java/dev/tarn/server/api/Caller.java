package dev.tarn.server.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.duck.Rows;
import dev.tarn.engine.Client;
import dev.tarn.engine.Lake;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Parameter;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.engine.Statement;
import dev.tarn.engine.access.Door;
import dev.tarn.engine.access.Rights;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The session in which one request runs. It opens with the first statement. */
final class Caller implements AutoCloseable {
  private static final Map<String, String> SETTINGS = Map.of("application_name", "http-api");

  private final Lake lake;
  private final Rights user;
  private final String peer;
  private final Optional<String> subject;
  private final List<Notice> notices = new ArrayList<>();
  private @Nullable Session session;

  /** {@code subject} is the branch or tag that the request's path names. */
  Caller(Lake lake, Rights user, String peer, Optional<String> subject) {
    this.subject = subject;
    this.lake = lake;
    this.user = user;
    this.peer = peer;
  }

  /** Runs a statement as a transaction of its own, and returns its rows. */
  @CanIgnoreReturnValue
  List<ObjectNode> run(String sql, String... values) {
    List<ObjectNode> rows = rowsOf(session().executeLast(only(sql), parameters(values)));
    session().sync();
    return rows;
  }

  /** Runs a statement that is undone unless the next {@link #run} succeeds. */
  void begin(String sql, String... values) {
    session().execute(only(sql), parameters(values)).rows().ifPresent(Rows::close);
  }

  /** What the statements so far have told the caller. */
  List<Notice> notices() {
    return List.copyOf(notices);
  }

  /** Adds the notices to a reply, if there are any. */
  ObjectNode withNotices(ObjectNode reply) {
    notices.stream()
        .map(Notice::message)
        .distinct()
        .forEach(message -> reply.withArrayProperty("notices").add(message));
    return reply;
  }

  /** The commit that the request has made, if any. */
  OptionalLong lastCommit() {
    return session().lastCommit();
  }

  private static Statement only(String sql) {
    return Statement.split(sql).get(0);
  }

  private static List<Parameter> parameters(String... values) {
    return Stream.of(values).map(value -> new Parameter(SqlType.Simple.UNKNOWN, value)).toList();
  }

  private static List<ObjectNode> rowsOf(Result result) {
    if (result.rows().isEmpty()) {
      return List.of();
    }
    try (Rows rows = result.rows().get()) {
      return JsonRows.read(rows);
    }
  }

  private Session session() {
    if (session == null) {
      session =
          lake.connect(user.user(), lake.databaseOpenTo(user, subject), SETTINGS, new Requester());
    }
    return session;
  }

  @Override
  public void close() {
    if (session != null) {
      session.close();
    }
  }

  private final class Requester implements Client {
    @Override
    public Door door() {
      return Door.REST;
    }

    @Override
    public String peer() {
      return peer;
    }

    @Override
    public void notice(Notice notice) {
      notices.add(notice);
    }

    @Override
    public InputStream copyIn(int columns, boolean binary) {
      throw noCopy();
    }

    @Override
    public OutputStream copyOut(int columns, boolean binary) {
      throw noCopy();
    }

    private static TarnException noCopy() {
      return new TarnException(
          ErrorCode.NOT_SUPPORTED, "COPY needs a connection by the PostgreSQL protocol");
    }
  }
}
