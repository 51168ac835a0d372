package dev.tarn.pipeline;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.value.TextRows;
import dev.tarn.duck.Rows;
import dev.tarn.engine.Client;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.engine.Statement;
import dev.tarn.engine.context.Context;
import dev.tarn.pipeline.run.PipelineService;
import dev.tarn.pipeline.run.ServiceOptions;
import dev.tarn.testing.Patience;
import dev.tarn.testing.Script;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** A node with pipelines, as a test sees it: SQL in, and rows as text out. */
public final class TestLake implements AutoCloseable {

  private final LakeOptions options;
  private final Map<String, Session> sessions = new ConcurrentHashMap<>();
  private final List<Notice> notices = new CopyOnWriteArrayList<>();
  private Lake lake;
  private PipelineService service;

  /** What the last statement of a message gave. Each row is its values with {@code |} between. */
  public record Answer(String tag, List<String> rows) {}

  /** Its pipelines do not run until {@link #start}. */
  public TestLake(LakeOptions options) {
    this.options = options;
    lake = Lake.open(options, new Pipelines());
  }

  public static TestLake running(Path folder) {
    return new TestLake(LakeOptions.in(folder)).start();
  }

  @CanIgnoreReturnValue
  public TestLake start() {
    service = Pipelines.start(lake, new ServiceOptions(4, Duration.ofSeconds(2)));
    return this;
  }

  public void stop() {
    if (service != null) {
      service.close();
      service = null;
    }
  }

  /** Opens the lake anew. */
  public void restart() {
    boolean wasRunning = service != null;
    close();
    lake = Lake.open(options, new Pipelines());
    if (wasRunning) {
      start();
    }
  }

  public Lake lake() {
    return lake;
  }

  /** Those of all its sessions. */
  public List<Notice> notices() {
    return notices;
  }

  @CanIgnoreReturnValue
  public Answer run(String sql) {
    return run("", sql);
  }

  /** Runs statements as one message would, on a connection that is named as in a script. */
  @CanIgnoreReturnValue
  public Answer run(String connection, String sql) {
    Session session =
        sessions.computeIfAbsent(
            connection,
            unused ->
                lake.connect(
                    Script.Subject.userOf(connection), Lake.DATABASE, Map.of(), new Listener()));
    try {
      List<Statement> statements = Statement.split(sql);
      Answer answer = new Answer("", List.of());
      for (Statement statement : statements) {
        boolean last = statements.indexOf(statement) == statements.size() - 1;
        answer =
            read(
                session,
                last
                    ? session.executeLast(statement, List.of())
                    : session.execute(statement, List.of()));
      }
      session.sync();
      return answer;
    } catch (TarnException failure) {
      session.fail();
      throw failure;
    }
  }

  private static Answer read(Session session, Result result) {
    List<String> lines = new ArrayList<>();
    try (Rows rows = result.rows().orElse(null)) {
      if (rows != null) {
        new TextRows(rows, session.timeZone())
            .forEachRemaining(
                row ->
                    lines.add(
                        row.stream()
                            .map(value -> Objects.toString(value, "NULL"))
                            .collect(joining("|"))));
      }
    }
    return new Answer(result.tag(lines.size()), lines);
  }

  /** Does what no SQL can ask for, as the superuser. */
  public <T> T perform(Function<Context, T> work) {
    List<T> outcome = new ArrayList<>();
    try (Session session = lake.connect(Lake.SUPERUSER, Lake.DATABASE, Map.of(), new Listener())) {
      session.perform(
          Statement.split("CALL test()").get(0),
          context -> {
            outcome.add(work.apply(context));
            return Result.done("CALL");
          });
    }
    return outcome.get(0);
  }

  public List<String> rows(String sql) {
    return run(sql).rows();
  }

  public String value(String sql) {
    List<String> rows = rows(sql);
    assertThat(rows).as(sql).hasSize(1);
    return rows.get(0);
  }

  /** Waits until a query gives these rows. Its tables need not exist yet. */
  public void await(String sql, String... expected) throws Exception {
    Patience.eventually(
        () -> {
          try {
            assertThat(rows(sql)).as(sql).containsExactly(expected);
          } catch (TarnException failure) {
            throw new AssertionError(sql + ": " + failure.getMessage(), failure);
          }
        });
  }

  @Override
  public void close() {
    stop();
    sessions.values().forEach(Session::close);
    sessions.clear();
    lake.close();
  }

  private final class Listener implements Client {
    @Override
    public void notice(Notice notice) {
      notices.add(notice);
    }

    @Override
    public InputStream copyIn(int columns, boolean binary) {
      throw new AssertionError("no input");
    }

    @Override
    public OutputStream copyOut(int columns, boolean binary) {
      throw new AssertionError("no output");
    }
  }
}
