package dev.tarn.engine;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.Cancellation;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.duck.Rows;
import dev.tarn.engine.audit.Trace;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.command.Select;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Resources;
import dev.tarn.engine.context.SessionState;
import dev.tarn.engine.context.SystemObjects;
import dev.tarn.engine.query.Gate;
import dev.tarn.engine.shares.Signals;
import dev.tarn.table.Transaction;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * One user's conversation with a lake. One thread at a time calls it, except for {@link #cancel}.
 */
public final class Session implements AutoCloseable {
  private static final int MAX_ATTEMPTS = 100;

  /** Stands for the end of an implicit transaction, should that fail. */
  private static final Statement COMMIT = Statement.split("COMMIT").get(0);

  private final Resources lake;
  private final Commands commands;
  private final SystemObjects system;
  private final SessionState state;
  private final Running.Current current;
  private final Running running;

  /** The statements of the implicit transaction, while all of them can be run again. */
  private final List<Step> implicit = new ArrayList<>();

  private boolean implicitRepeatable = true;

  /** A statement whose result the client already has. */
  private record Step(
      Statement statement, List<Parameter> parameters, Command command, String tag) {}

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
  }

  /** Works out a statement's parameters and columns. {@code UNKNOWN} types are inferred. */
  public Description describe(Statement statement, List<SqlType> parameterTypes) {
    requireFit();
    Running.Work work = running.start(statement);
    try {
      boolean begun = state.begunTransaction().isPresent();
      Context context = work.newContext(system);
      context.setDescribing();
      work.trace().begin(context);
      Optional<List<Column>> columns =
          parse(work, statement, tokens -> Parameters.typeOnly(tokens, parameterTypes))
              .describe(context);
      work.trace().described();
      if (!begun) {
        state.forgetSnapshot();
      }
      List<SqlType> types = new ArrayList<>();
      for (int i = 0; i < Math.max(statement.parameterCount(), parameterTypes.size()); i++) {
        boolean declared =
            i < parameterTypes.size() && parameterTypes.get(i) != SqlType.Simple.UNKNOWN;
        types.add(
            declared
                ? parameterTypes.get(i)
                : context.parameterTypes().getOrDefault(i + 1, SqlType.Simple.TEXT));
      }
      work.close();
      return new Description(types, columns);
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError failure) {
      throw failed(work, failure);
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
    return execute(
        statement,
        parameters,
        last,
        work -> parse(work, statement, tokens -> Parameters.substitute(tokens, parameters)));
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
      boolean alone =
          last
              && state.status() == TransactionStatus.IDLE
              && implicit.isEmpty()
              && implicitRepeatable;
      try {
        return work.until(
            alone
                ? runAlone(statement, command, work)
                : runWithin(statement, parameters, command, work));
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

  private Command parse(
      Running.Work work, Statement statement, UnaryOperator<List<Token>> withParameters) {
    Gate.checkTokens(statement.tokens());
    commands.requireKnown(statement.tokens());
    List<Token> tokens = withParameters.apply(statement.tokens());
    Command command = commands.parse(tokens);
    work.parsed();
    requireUnspoiled(command);
    return command instanceof Select && Signals.areIn(tokens)
        ? commands.parse(Signals.permitted(tokens, state.user().backend()))
        : command;
  }

  private void requireUnspoiled(Command command) {
    if (state.status() == TransactionStatus.FAILED && !command.endsFailure()) {
      throw new TarnException(
          ErrorCode.FAILED_TRANSACTION,
          "current transaction is aborted, commands ignored until end of transaction block");
    }
  }

  private Result runWithin(
      Statement statement, List<Parameter> parameters, Command command, Running.Work work) {
    Result result = run(statement, command, work, work.trace(), false);
    if (command.endsFailure() || state.status() != TransactionStatus.IDLE) {
      forgetImplicit();
    } else if (implicitRepeatable && command.isRepeatable() && result.rows().isEmpty()) {
      implicit.add(new Step(statement, parameters, command, result.tag(0)));
    } else {
      implicitRepeatable = false;
    }
    return result;
  }

  private Result runAlone(Statement statement, Command command, Running.Work work) {
    Supplier<Result> attempt = () -> run(statement, command, work, work.trace(), true);
    return commitRetrying(
        attempt.get(),
        command.isRepeatable() ? Optional.of(attempt) : Optional.empty(),
        work.cancellation());
  }

  private Result run(
      Statement statement, Command command, Running.Work work, Trace trace, boolean alone) {
    state.transactionStart();
    long before = state.changeCount();
    Optional<Transaction.Savepoint> objects = state.begunTransaction().map(Transaction::savepoint);
    Supplier<Result> once =
        () -> {
          Context context = alone ? work.newContext(system).alone() : work.newContext(system);
          trace.begin(context);
          return command.execute(context);
        };
    Result result =
        work.meter()
            .measuredAhead(
                state
                    .user()
                    .backends()
                    .contention()
                    .run(
                        state.user().backend().user(),
                        once,
                        () -> command.isRepeatable() && trace.hasChangedNothing(),
                        work.cancellation()));
    try {
      if (state.changeCount() > before && !command.endsFailure()) {
        state.record(statement);
        work.latestContext().orElseThrow().requireRoomForFeeds(objects);
      }
      trace.ran(result);
    } catch (RuntimeException failure) {
      result.rows().ifPresent(Rows::close);
      throw failure;
    }
    return state.leased(result);
  }

  /**
   * Commits work that stood outside BEGIN. After a lost race it is done again while its tables are
   * held, so that no other session of this process can win a second time.
   */
  private Result commitRetrying(
      Result first, Optional<Supplier<Result>> again, Cancellation cancellation) {
    Set<ObjectId> contested =
        state.begunTransaction().map(Transaction::changedObjects).orElse(Set.of());
    Optional<BranchId> branch = state.begunTransaction().flatMap(begun -> begun.ref().branch());
    Supplier<Result> attempt = () -> committed(first, cancellation);
    for (int count = 1; ; count++) {
      try {
        return attempt.get();
      } catch (TarnException failure) {
        if (failure.code() != ErrorCode.SERIALIZATION_FAILURE
            || again.isEmpty()
            || branch.isEmpty()
            || count == MAX_ATTEMPTS) {
          throw failure;
        }
        state.rollback();
        int losses = count;
        attempt =
            () ->
                lake.warehouse()
                    .insisting(
                        losses,
                        branch.get(),
                        contested,
                        cancellation,
                        () -> committed(again.get().get(), cancellation));
      }
    }
  }

  private Result committed(Result result, Cancellation cancellation) {
    try {
      if (state.status() == TransactionStatus.IDLE) {
        boolean writes = state.hasChanges();
        state.commit(cancellation);
        // A write that has landed must not be reported as cancelled while its rows are read.
        if (writes) {
          cancellation.disarm();
        }
      }
      return result;
    } catch (RuntimeException failure) {
      result.rows().ifPresent(Rows::close);
      throw failure;
    }
  }

  /** Commits the implicit transaction, if there is one. */
  public void sync() {
    if (state.status() == TransactionStatus.IDLE && state.hasChanges()) {
      requireFit();
    }
    List<Step> steps = implicitRepeatable ? List.copyOf(implicit) : List.of();
    forgetImplicit();
    Running.Work work = running.start(COMMIT);
    try {
      work.trace().parsed();
      Supplier<Result> again = () -> replay(steps, work);
      commitRetrying(
          Result.done("COMMIT"),
          steps.isEmpty() ? Optional.empty() : Optional.of(again),
          work.cancellation());
      work.close();
    } catch (ChangedOutcome changed) {
      throw failed(
          work,
          new TarnException(
                  ErrorCode.SERIALIZATION_FAILURE,
                  "could not serialize access due to a concurrent update")
              .withHint("Send the statements again."));
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError failure) {
      throw failed(work, failure);
    }
  }

  /** A second run did not give what the client was told of the first. */
  private static final class ChangedOutcome extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private Result replay(List<Step> steps, Running.Work work) {
    for (Step step : steps) {
      work.trace().bound(step.parameters());
      Trace trace = new Trace(lake, state, step.statement());
      Result result = run(step.statement(), step.command(), work, trace, false);
      trace.returned();
      if (!result.tag(0).equals(step.tag())) {
        throw new ChangedOutcome();
      }
    }
    return Result.done("COMMIT");
  }

  /** Spoils the transaction after an error outside this class, such as in reading a result. */
  public void fail() {
    forgetImplicit();
    state.fail();
    running.rest();
  }

  private TarnException failed(Running.Work work, Throwable failure) {
    TarnException cause = state.explain(TarnException.of(failure));
    work.fail(cause);
    fail();
    return cause;
  }

  private void forgetImplicit() {
    implicit.clear();
    implicitRepeatable = true;
  }

  /** The number by which {@code pg_stat_activity} and {@code pg_cancel_backend} know it. */
  public int pid() {
    return state.user().backend().pid();
  }

  /** The latest commit that this session has made, whatever its branch has taken since. */
  public OptionalLong lastCommit() {
    return state.lastCommit().stream().mapToLong(CommitId::value).findFirst();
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
