package dev.tarn.pipeline.run;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.value.TextRows;
import dev.tarn.duck.Rows;
import dev.tarn.engine.Lake;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.engine.Statement;
import dev.tarn.engine.TransactionStatus;
import dev.tarn.engine.Unattended;
import dev.tarn.engine.access.Door;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Mandate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's session on main. It passes the gate and is audited as any other, with its owner's
 * rights. One thread at a time calls it.
 */
public final class OwnerSession implements AutoCloseable {

  private static final int MAX_ATTEMPTS = 20;
  private static final Statement BEGIN = statement("BEGIN");
  private static final Statement COMMIT = statement("COMMIT");
  private static final Statement ROLLBACK = statement("ROLLBACK");

  private final Session session;
  private final Cancellation cancellation;

  private OwnerSession(Session session, Cancellation cancellation) {
    this.session = session;
    this.cancellation = cancellation;
  }

  /**
   * Connects as whoever owns the pipeline now.
   *
   * @param fences go with each commit
   * @param cancellation stops the running statement, and all later ones
   */
  public static OwnerSession open(
      Lake lake,
      Pipeline pipeline,
      List<Attachment> fences,
      Map<String, String> settings,
      Cancellation cancellation) {
    Rules rules = lake.resources().catalog().access().current();
    Role owner = rules.role(rules.acl(pipeline.securable()).owner()).orElseThrow(pipeline::changed);
    return new OwnerSession(
        lake.connectFor(
            new Mandate(pipeline.id(), fences),
            owner,
            settings,
            new Unattended(Door.PIPELINE, pipeline.kind().noun() + " " + pipeline.name())),
        cancellation);
  }

  /** The one statement of a text. */
  public static Statement statement(String sql) {
    List<Statement> statements = Statement.split(sql);
    if (statements.size() != 1) {
      throw new IllegalArgumentException("expected one statement, not " + statements.size());
    }
    return statements.get(0);
  }

  /** Runs a statement, and returns how many rows it changed or gave. */
  public long execute(Statement statement) {
    return execute(
        statement,
        result -> {
          long given = 0;
          for (Optional<Rows> rows = result.rows(); rows.isPresent() && rows.get().next(); ) {
            given += rows.get().batch().getRowCount();
          }
          return result.count().orElse(given);
        });
  }

  /** Runs a query whose result is small, and returns its values as text. */
  public List<List<@Nullable String>> rows(String query) {
    return execute(
        statement(query),
        result -> {
          List<List<@Nullable String>> all = new ArrayList<>();
          result
              .rows()
              .ifPresent(rows -> new TextRows(rows, session.timeZone()).forEachRemaining(all::add));
          return all;
        });
  }

  /**
   * Runs a statement. Outside {@link #transaction} it commits, and is run again after a lost race.
   */
  public <T> T execute(Statement statement, Function<Result, T> reader) {
    return cancellable(
        () -> {
          Result result = session.executeLast(statement, List.of());
          try {
            return reader.apply(result);
          } finally {
            result.rows().ifPresent(Rows::close);
          }
        });
  }

  /**
   * As {@link #execute}, for work that no SQL can ask for. It may be run several times.
   *
   * @param label reads like a statement, and stands for the work in the logs and in its commit
   */
  public <T> T perform(String label, Function<Context, T> work) {
    List<T> outcomes = new ArrayList<>();
    Statement statement = statement(label);
    String tag = statement.tokens().get(0).text().toUpperCase(Locale.ROOT);
    cancellable(
        () ->
            session.perform(
                statement,
                context -> {
                  outcomes.add(0, work.apply(context));
                  return Result.done(tag);
                }));
    return outcomes.get(0);
  }

  /** See {@link Session#probe}. */
  public <T> T probe(Statement label, Function<Context, T> question) {
    return cancellable(() -> session.probe(label, question));
  }

  /** Commits all that the work does, or nothing. After a lost race it is run again. */
  public <T> T transaction(Supplier<T> work) {
    for (int attempt = 1; ; attempt++) {
      try {
        execute(BEGIN);
        T outcome = work.get();
        execute(COMMIT);
        return outcome;
      } catch (TarnException failure) {
        if (failure.code() != ErrorCode.SERIALIZATION_FAILURE || attempt == MAX_ATTEMPTS) {
          throw failure;
        }
      } finally {
        if (session.status() != TransactionStatus.IDLE) {
          session.executeLast(ROLLBACK, List.of());
        }
      }
    }
  }

  /** The latest commit that this session has made. */
  public OptionalLong lastCommit() {
    return session.lastCommit();
  }

  /** Stops the running statement. Any thread may call this. */
  public void cancel(ErrorCode code, String message) {
    session.cancel(code, message);
  }

  private <T> T cancellable(Supplier<T> call) {
    return cancellation.during(() -> cancel(ErrorCode.CANCELED, "the pipeline is stopping"), call);
  }

  @Override
  public void close() {
    session.close();
  }
}
