package dev.tarn.cli.sql;

import dev.tarn.common.ErrorCode;
import dev.tarn.dialect.value.PgType;
import dev.tarn.dialect.value.TextRows;
import dev.tarn.duck.Rows;
import dev.tarn.engine.Client;
import dev.tarn.engine.Lake;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.engine.Statement;
import dev.tarn.engine.TransactionStatus;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A session in this process, on the lake's own files. */
public final class LocalConversation implements Conversation {
  private final Output output;
  private final Session session;
  private InputStream copyData = InputStream.nullInputStream();
  private boolean copiedOut;

  public LocalConversation(Lake lake, String user, Optional<String> branch, Output output) {
    this.output = output;
    String database = Lake.DATABASE + branch.map(name -> "/" + name).orElse("");
    this.session = lake.connect(user, database, Map.of(), new ThisProcess());
  }

  @Override
  public Optional<String> run(Statement statement, RowSink sink, InputStream copyData) {
    this.copyData = copyData;
    copiedOut = false;
    try {
      Result result = session.executeLast(statement, List.of());
      result.rows().ifPresent(rows -> send(rows, sink));
      session.sync();
      boolean onlyRows = result.rows().isPresent() && result.count().isEmpty();
      return onlyRows || copiedOut ? Optional.empty() : Optional.of(result.tag(0));
    } catch (RuntimeException | Error failure) {
      session.fail();
      session.sync();
      throw failure;
    }
  }

  private void send(Rows rows, RowSink sink) {
    try (rows) {
      // Most failures come with the first batch, and should come before any heading.
      TextRows text = new TextRows(rows, session.timeZone());
      boolean any = text.hasNext();
      sink.begin(
          rows.columns().stream()
              .map(column -> Heading.of(column.name(), PgType.of(column.type()).oid()))
              .toList());
      if (any) {
        text.forEachRemaining(sink::row);
      }
      sink.end();
    }
  }

  @Override
  public TransactionStatus status() {
    return session.status();
  }

  @Override
  public void cancel() {
    session.cancel(ErrorCode.CANCELED, Conversation.cancellation().getMessage());
  }

  @Override
  public void close() {
    session.close();
  }

  private final class ThisProcess implements Client {
    @Override
    public void notice(Notice notice) {
      ErrorReport.printNotice(notice.severity().name(), notice.message());
    }

    @Override
    public InputStream copyIn(int columns, boolean binary) {
      return copyData;
    }

    @Override
    public OutputStream copyOut(int columns, boolean binary) {
      copiedOut = true;
      return output.bytes();
    }
  }
}
