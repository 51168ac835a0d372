package dev.tarn.rest.simulation;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.TarnException;
import dev.tarn.dialect.value.TextRows;
import dev.tarn.duck.Rows;
import dev.tarn.engine.Client;
import dev.tarn.engine.Lake;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.engine.Statement;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A session of the superuser on one branch or tag. It connects with its first statement. */
final class SqlClient implements Client, AutoCloseable {
  private final Lake lake;
  private final String ref;
  private Optional<Session> connected = Optional.empty();

  SqlClient(Lake lake, String ref) {
    this.lake = lake;
    this.ref = ref;
  }

  private Session session() {
    if (connected.isEmpty()) {
      connected =
          Optional.of(lake.connect(Lake.SUPERUSER, Lake.DATABASE + "/" + ref, Map.of(), this));
    }
    return connected.get();
  }

  /** Runs a statement without rows as the first of a message, which {@link #run} ends. */
  void begin(String sql) {
    session().execute(Statement.split(sql).get(0), List.of());
  }

  /** Rows come sorted, each with {@code |} between its values. */
  Reply run(String sql) {
    try {
      Session session = session();
      Result result = session.executeLast(Statement.split(sql).get(0), List.of());
      List<String> lines = new ArrayList<>();
      if (result.rows().isPresent()) {
        try (Rows rows = result.rows().get()) {
          new TextRows(rows, session.timeZone())
              .forEachRemaining(
                  row ->
                      lines.add(
                          row.stream()
                              .map(value -> value == null ? "NULL" : value)
                              .collect(joining("|"))));
        }
      }
      session.sync();
      return new Reply("", result.tag(lines.size()), lines.stream().sorted().toList());
    } catch (TarnException failure) {
      connected.ifPresent(Session::fail);

      return Reply.of(failure);
    }
  }

  @Override
  public void notice(Notice notice) {}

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
    connected.ifPresent(Session::close);
  }
}
