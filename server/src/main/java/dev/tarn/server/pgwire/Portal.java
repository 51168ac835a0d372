package dev.tarn.server.pgwire;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.Rows;
import dev.tarn.engine.Parameter;
import dev.tarn.engine.Statement;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A prepared statement with its values. It runs at the first Execute, and later ones read on. */
final class Portal {
  private final Prepared prepared;
  private final List<Parameter> parameters;
  private final Formats formats;
  private @Nullable Reply reply;
  private boolean descriptionOwed;
  private boolean spent;
  private Headroom.Hold hold = Headroom.Hold.NONE;

  Portal(Prepared prepared, List<Parameter> parameters, Formats formats) {
    this.prepared = prepared;
    this.parameters = parameters;
    this.formats = formats;
  }

  String script() {
    return prepared.script();
  }

  Optional<Statement> statement() {
    return prepared.statement();
  }

  /** For FETCH and MOVE. Throws unless it gives rows of its own. */
  List<Column> queryColumns() {
    boolean query = !spent && !prepared.beginsWith("fetch");
    return (!query
            ? Optional.<List<Column>>empty()
            : reply != null ? reply.columns() : prepared.describe())
        .orElseThrow(
            () -> new TarnException(ErrorCode.WRONG_STATE, "the portal has no rows to fetch"));
  }

  /** Its next rows, up to {@code limit}, for FETCH and MOVE. */
  Rows take(long limit, Runner runner) {
    queryColumns();
    try {
      return (reply != null ? reply.resumed() : start(false, runner)).take(limit);
    } catch (RuntimeException | Error failure) {
      close();
      throw failure;
    }
  }

  /** About how much its values keep in memory. */
  long heapBytes() {
    long bytes = 0;
    for (Parameter parameter : parameters) {
      String text = parameter.text();
      bytes += Cargo.ITEM_BYTES + (text == null ? 0 : text.length());
    }
    return bytes;
  }

  /** How much heap it may take to start. */
  long work() {
    return reply != null ? 0 : prepared.work() + Cargo.VALUES.work(heapBytes());
  }

  void hold(Headroom.Hold memory) {
    hold = memory;
  }

  /**
   * When the Execute is next, the description waits for the result, which saves planning twice.
   * COPY cannot wait, since it speaks to the client while it runs.
   */
  void describe(boolean executeFollows, Outbound out) {
    if (reply != null) {
      prepared.announce(reply.columns(), formats, out);
    } else if (executeFollows && prepared.statement().isPresent() && !prepared.beginsWith("copy")) {
      descriptionOwed = true;
    } else {
      prepared.announce(prepared.describe(), formats, out);
    }
  }

  /** Sends up to {@code limit} rows. {@code last} tells whether Sync comes next. */
  void execute(long limit, BooleanSupplier last, Runner runner, Outbound out) {
    if (prepared.statement().isEmpty()) {
      out.signal(Outbound.Signal.EMPTY_QUERY);
      return;
    }
    if (spent) {
      throw new TarnException(ErrorCode.WRONG_STATE, "the portal cannot be run again");
    }
    try {
      if (reply != null) {
        runner.requireSoundTransaction();
      }
      // A Sync that comes before the data of a COPY is ignored, so it ends no transaction.
      send(
          reply != null
              ? reply.resumed()
              : start(!prepared.copiesIn() && last.getAsBoolean(), runner, out),
          limit,
          out);
    } catch (RuntimeException | Error failure) {
      close();
      throw failure;
    }
  }

  private Reply start(boolean last, Runner runner, Outbound out) {
    Reply started = start(last, runner);
    if (descriptionOwed) {
      prepared.announce(started.columns(), formats, out);
    }
    return started;
  }

  private Reply start(boolean last, Runner runner) {
    // A driver runs the statement again when told that it is stale, so a write must not have run.
    boolean reads = prepared.beginsWith("select");
    if (!reads
        && (!formats.areUniform() || (!descriptionOwed && prepared.announced().isPresent()))) {
      requireDecodable(prepared.describe(), ErrorCode.STALE_PREPARED_STATEMENT);
    }
    Reply started = runner.run(prepared.statement().orElseThrow(), parameters, last);
    reply = started;
    requireDecodable(
        started.columns(), reads ? ErrorCode.STALE_PREPARED_STATEMENT : ErrorCode.NOT_SUPPORTED);
    return started;
  }

  private void requireDecodable(Optional<List<Column>> columns, ErrorCode otherwise) {
    if (!descriptionOwed) {
      prepared.requireAsAnnounced(columns, otherwise);
    }
    columns.ifPresent(present -> formats.requireFit(present.size(), "columns"));
  }

  private void send(Reply running, long limit, Outbound out) {
    long sent = running.send(limit, formats, out);
    if (sent == limit) {
      out.signal(Outbound.Signal.PORTAL_SUSPENDED);
      return;
    }
    running.close();
    // As in PostgreSQL, a query at its end gives no more rows, and a command cannot be repeated.
    spent = running.columns().isEmpty();
    out.commandComplete(running.tag(sent));
  }

  void close() {
    spent = true;
    hold.release();
    if (reply != null) {
      reply.close();
    }
  }
}
