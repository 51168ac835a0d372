package dev.tarn.server.pgwire;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Session;
import dev.tarn.engine.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** A logged-in client's messages, answered one after the other until it leaves. */
final class Conversation {
  private final Session session;
  private final Wire wire;
  private final Inbound in;
  private final Outbound out;
  private final Interrupts interrupts;
  private final Runner runner;
  private final ExtendedQuery extended;
  private final Map<String, String> reportedSettings = new HashMap<>();

  /** After an error in an extended query, the rest of its messages are dropped. */
  private boolean skippingToSync;

  Conversation(Session session, Wire wire, Inbound in, Outbound out, Interrupts interrupts) {
    this.session = session;
    this.wire = wire;
    this.in = in;
    this.out = out;
    this.interrupts = interrupts;
    this.runner = new Runner(session, interrupts);
    this.extended = new ExtendedQuery(runner, in, out);
  }

  void run() {
    try {
      ready();
      for (char type = next(); type != 'X'; type = next()) {
        if (type == 'S' || !skippingToSync) {
          interrupts.work(session);
          answer(type);
        }
      }
    } finally {
      interrupts.rest();
      runner.portals().clear();
    }
  }

  private char next() {
    if (!in.hasMore()) {
      interrupts.rest();
    }
    char type = in.next();
    Optional<TarnException> ending = interrupts.ending();
    // A statement that has committed is still owed the ReadyForQuery by which drivers learn of it.
    if (ending.isPresent() && (type != 'S' || !runner.isSettled())) {
      throw ending.get();
    }
    return type;
  }

  private void answer(char type) {
    switch (type) {
      case 'Q' -> finish(() -> simpleQuery(in.body()));
      case 'S' -> finish(runner::sync);
      case 'F' -> finish(Conversation::refuseFunctionCall);
      case 'P' -> step(extended::parse);
      case 'B' -> step(extended::bind);
      case 'D' -> step(extended::describe);
      case 'E' -> step(extended::execute);
      case 'C' -> step(extended::close);
      case 'H' -> out.flush();
      // The client learns late that its COPY has failed, and sends on meanwhile.
      case 'd', 'c', 'f' -> {}
      default -> throw Message.violation("unexpected message type " + type);
    }
  }

  /** Handles a message that the client awaits ReadyForQuery for, whatever comes of it. */
  private void finish(Runnable work) {
    if (!attempt(work)) {
      attempt(runner::sync);
    }
    skippingToSync = false;
    ready();
  }

  private void step(Consumer<Message> handler) {
    skippingToSync = !attempt(() -> handler.accept(in.body()));
  }

  /** Reports a failure that the connection survives, and returns whether there was none. */
  private boolean attempt(Runnable work) {
    runner.pointErrorsAt("");
    try {
      work.run();
      return true;
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError failure) {
      if (wire.isBroken() || interrupts.ending().isPresent()) {
        throw failure;
      }
      interrupts.rest();
      session.fail();
      out.error(PgConnection.shown(failure), runner.script());
      return false;
    }
  }

  private void simpleQuery(Message message) {
    String script = message.string();
    message.expectEnd();
    runner.pointErrorsAt(script);
    runner.statements().remove("");
    runner.portals().remove("");
    List<Statement> statements = Statement.split(script);
    if (statements.isEmpty()) {
      runner.sync();
      out.signal(Outbound.Signal.EMPTY_QUERY);
    }
    for (int i = 0; i < statements.size(); i++) {
      boolean last = i == statements.size() - 1;
      String tag = runAndSend(statements.get(i), last);
      if (last) {
        // A commit that fails must be reported in place of the statement's success.
        runner.sync();
      }
      out.commandComplete(tag);
    }
  }

  private String runAndSend(Statement statement, boolean last) {
    try (Reply reply = runner.run(statement, List.of(), last)) {
      reply.columns().ifPresent(columns -> out.rowDescription(columns, Formats.TEXT));
      return reply.tag(reply.send(Long.MAX_VALUE, Formats.TEXT, out));
    }
  }

  private static void refuseFunctionCall() {
    throw new TarnException(ErrorCode.NOT_SUPPORTED, "fast-path function calls are not supported");
  }

  private void ready() {
    session
        .reportedSettings()
        .forEach(
            (name, value) -> {
              if (!value.equals(reportedSettings.put(name, value))) {
                out.parameterStatus(name, value);
              }
            });
    interrupts.rest();
    out.readyForQuery(session.status());
  }
}
