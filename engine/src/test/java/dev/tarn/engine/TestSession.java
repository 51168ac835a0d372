package dev.tarn.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.common.TarnException;
import dev.tarn.dialect.value.TextRows;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A session as a test sees it: SQL in, and rows as text out. */
public final class TestSession implements Client, AutoCloseable {
  private final Session session;
  private final List<Notice> notices = new ArrayList<>();

  /** What the last statement of a message gave. Each row is its values with {@code |} between. */
  public record Answer(String tag, List<String> rows) {}

  public TestSession(Lake lake) {
    this(lake, Lake.SUPERUSER);
  }

  public TestSession(Lake lake, String user) {
    session = lake.connect(user, Lake.DATABASE, Map.of(), this);
  }

  public Session session() {
    return session;
  }

  public List<Notice> notices() {
    return notices;
  }

  /** Runs statements as one message of the simple protocol would. */
  public Answer run(String sql) {
    try {
      List<Statement> statements = Statement.split(sql);
      Answer answer = new Answer("", List.of());
      for (int i = 0; i < statements.size(); i++) {
        answer =
            read(
                i == statements.size() - 1
                    ? session.executeLast(statements.get(i), List.of())
                    : session.execute(statements.get(i), List.of()));
      }
      session.sync();
      return answer;
    } catch (TarnException failure) {
      session.fail();
      throw failure;
    }
  }

  public Answer read(Result result) {
    List<String> lines = new ArrayList<>();
    result
        .rows()
        .ifPresent(
            rows -> {
              try (rows) {
                new TextRows(rows, session.timeZone())
                    .forEachRemaining(
                        row ->
                            lines.add(
                                row.stream()
                                    .map(value -> value == null ? "NULL" : value)
                                    .collect(joining("|"))));
              }
            });
    return new Answer(result.tag(lines.size()), lines);
  }

  public List<String> rows(String sql) {
    return run(sql).rows();
  }

  public String value(String sql) {
    List<String> rows = rows(sql);
    assertThat(rows).as(sql).hasSize(1);
    return rows.get(0);
  }

  @Override
  public void notice(Notice notice) {
    notices.add(notice);
  }

  @Override
  public InputStream copyIn(int columns, boolean binary) {
    throw new AssertionError("this session has no input");
  }

  @Override
  public OutputStream copyOut(int columns, boolean binary) {
    throw new AssertionError("this session has no output");
  }

  @Override
  public void close() {
    session.close();
  }
}
