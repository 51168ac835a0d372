package dev.tarn.engine;

import dev.tarn.catalog.CommitId;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.engine.command.ActingSelect;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.context.BranchDatabase;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Limit;
import dev.tarn.engine.context.Resources;
import dev.tarn.engine.context.SessionState;
import dev.tarn.engine.context.SystemObjects;
import dev.tarn.engine.named.Invocation;
import dev.tarn.engine.named.SessionNames;
import dev.tarn.engine.query.Gate;
import dev.tarn.engine.sharing.RecipientStatements;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * One user's conversation with a lake. One thread at a time calls it, except for {@link #cancel}.
 */
public final class Session implements AutoCloseable {
  /** Stands for the end of an implicit transaction, should that fail. */
  private static final Statement COMMIT = Statement.split("COMMIT").get(0);

  private final Resources lake;
  private final Commands commands;
  private final SystemObjects system;
  private final SessionState state;
  private final Running.Current current;
  private final Running running;
  private final Runner runner;

  Session(
      Resources lake,
      Commands commands,
      SystemObjects system,
      SessionState state,
      Client client,
      Running.Current current) {
    this.lake = lake;
    this.commands = commands;
    this.system = system;
    this.state = state;
    this.current = current;
    this.running = new Running(lake, state, client, current);
    this.runner = new Runner(lake, system, state);
  }

  /** Works out a statement's parameters and columns. {@code UNKNOWN} types are inferred. */
  public Description describe(Statement statement, List<SqlType> parameterTypes) {
    requireFit();
    Optional<Invocation> invocation = Invocation.of(statement, names().statements());
    Running.Work work = running.start(invocation.map(Invocation::statement).orElse(statement));
    try {
      boolean begun = state.begunTransaction().isPresent();
      Context context = work.newContext(system);
      context.setDescribing();
      work.trace().begin(context);
      Optional<List<Column>> columns =
          invocation
              .map(known -> parse(work, known))
              .orElseGet(
                  () ->
                      parse(
                          work,
                          statement.tokens(),
                          tokens -> Parameters.typeOnly(tokens, parameterTypes)))
              .describe(context);
      work.trace().described();
      if (!begun) {
        state.forgetSnapshot();
      }
      List<SqlType> types =
          Parameters.types(statement.parameterCount(), parameterTypes, context.parameterTypes());
      work.close();
      return new Description(types, columns);
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError failure) {
      throw failed(work, failure);
    }
  }

  /**
   * Fails as a statement that is malformed would, before its turn has come. The queries and
   * expressions within it are not parsed, and any other fault is left for its turn.
   */
  public void checkSyntax(Statement statement) {
    try {
      commands.parse(BranchDatabase.asLake(statement.tokens(), state.ref().name()));
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.SYNTAX_ERROR) {
        requireFit();
        throw failed(running.start(statement), failure);
      }
    }
  }

  /**
   * Runs a statement that more may follow before {@link #sync}. Outside BEGIN they all share one
   * implicit transaction.
   */
  public Result execute(Statement statement, List<Parameter> parameters) {
    return execute(statement, parameters, false);
  }

  /**
   * Runs a statement that nothing follows before {@link #sync}. If it is a transaction of its own,
   * it is committed before this returns, and run again if it loses a race.
   */
  public Result executeLast(Statement statement, List<Parameter> parameters) {
    return execute(statement, parameters, true);
  }

  /**
   * As {@link #executeLast}, for work that no SQL can ask for.
   *
   * @param label stands for it in the logs and in its commit
   */
  public Result perform(Statement label, Command command) {
    return execute(
        label,
        List.of(),
        true,
        work -> {
          work.parsed();
          requireUnspoiled(command);
          return command;
        });
  }

  /**
   * Runs work that shows no user a row and changes no object. Unless it fails, it is not logged, so
   * a pipeline can poll with it. Outside BEGIN its snapshot ends with it.
   */
  public <T> T probe(Statement label, Function<Context, T> question) {
    requireFit();
    Running.Work work = running.start(label);
    try {
      work.parsed();
      Context context = work.newContext(system);
      work.trace().begin(context);
      T answer = question.apply(context);
      if (state.status() == TransactionStatus.IDLE) {
        state.rollback();
      }
      work.close();
      return answer;
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError failure) {
      throw failed(work, failure);
    }
  }

  private Result execute(Statement statement, List<Parameter> parameters, boolean last) {
    Invocation invocation = Invocation.of(statement, names().statements()).orElse(null);
    return invocation == null
        ? execute(statement, parameters, last, work -> parse(work, statement.tokens(), parameters))
        : execute(
            invocation.statement(), invocation.constants(), last, work -> parse(work, invocation));
  }

  private Result execute(
      Statement statement,
      List<Parameter> parameters,
      boolean last,
      Function<Running.Work, Command> parser) {
    requireFit();
    Running.Work work = running.start(statement);
    try {
      work.trace().bound(parameters);
      Command command = parser.apply(work);
      try {
        return work.until(runner.run(statement, parameters, command, work, last));
      } finally {
        work.latestContext().ifPresent(Context::sendNotices);
      }
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError failure) {
      throw failed(work, failure);
    }
  }

  /** Throws, and records nothing, if the session has been ended or the audit log has no room. */
  private void requireFit() {
    try {
      state.user().backend().requireAlive();
      lake.catalog().audit().awaitRoom();
    } catch (TarnException failure) {
      fail();
      throw failure;
    }
  }

  private Command parse(Running.Work work, Invocation invocation) {
    return invocation.command((tokens, values) -> parse(work, tokens, values));
  }

  private Command parse(Running.Work work, List<Token> written, List<Parameter> parameters) {
    return parse(work, written, tokens -> Parameters.substitute(tokens, parameters));
  }

  private Command parse(
      Running.Work work, List<Token> written, UnaryOperator<List<Token>> withParameters) {
    Gate.checkTokens(written);
    commands.requireKnown(written);
    if (state.user().isRecipient()) {
      RecipientStatements.require(written);
    }
    Command command =
        commands.parse(BranchDatabase.asLake(withParameters.apply(written), state.ref().name()));
    work.parsed();
    requireUnspoiled(command);
    return ActingSelect.permitting(command, state.user().backend());
  }

  private void requireUnspoiled(Command command) {
    if (state.status() == TransactionStatus.FAILED && !command.endsFailure()) {
      throw new TarnException(
          ErrorCode.FAILED_TRANSACTION,
          "current transaction is aborted, commands ignored until end of transaction block");
    }
  }

  /** Commits the implicit transaction, if there is one. */
  public void sync() {
    if (state.status() == TransactionStatus.IDLE && state.hasChanges()) {
      requireFit();
    }
    Running.Work work = running.start(COMMIT);
    try {
      work.trace().parsed();
      runner.commitImplicit(work);
      work.close();
      running.pause();
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError failure) {
      throw failed(work, failure);
    }
  }

  /** Spoils the transaction after an error outside this class, such as in reading a result. */
  public void fail() {
    runner.forgetImplicit();
    state.fail();
    running.rest();
  }

  private TarnException failed(Running.Work work, Throwable failure) {
    TarnException cause = state.explain(TarnException.of(failure));
    work.fail(cause);
    fail();
    return cause;
  }

  /** The number by which {@code pg_stat_activity} and {@code pg_cancel_backend} know it. */
  public int pid() {
    return state.user().backend().pid();
  }

  /** The latest commit that this session has made, whatever its branch has taken since. */
  public OptionalLong lastCommit() {
    return state.lastCommit().stream().mapToLong(CommitId::value).findFirst();
  }

  /** Its prepared statements and cursors, to which a protocol adds its own. */
  public SessionNames names() {
    return state.names();
  }

  public Instant now() {
    return lake.clock().instant();
  }

  public TransactionStatus status() {
    return state.status();
  }

  /**
   * The settings of which PostgreSQL tells a client whenever they change, by their proper names.
   */
  public Map<String, String> reportedSettings() {
    return state.settings().reported();
  }

  /** What a limit comes to for this session, or 0 for none. */
  public long limit(Limit limit) {
    return state.settings().limit(limit);
  }

  public ZoneId timeZone() {
    return state.settings().timeZone();
  }

  /** Stops the running statement, or the reading of its rows. Any thread may call this. */
  public void cancel(ErrorCode code, String message) {
    current.cancel(code, message);
  }

  /** Rolls back what is open and drops the temporary tables. */
  @Override
  public void close() {
    running.abandonAll();
    state.close();
  }
}
