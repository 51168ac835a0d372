package dev.tarn.engine.named;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.duck.RowStore;
import dev.tarn.duck.Rows;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.command.Select;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.sharing.Entitlement;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * {@code DECLARE name [BINARY] [[NO] SCROLL] CURSOR [WITH HOLD] FOR query}. The query is governed
 * and audited here, once, and then runs as far as rows are fetched.
 */
public record Declare(String name, Cursor.Options options, Select query) implements Command {
  public static final String TAG = "DECLARE CURSOR";

  /** Each has a connection to the engine, or a file. */
  private static final int MAX_OPEN = 100;

  public static Command parse(TokenCursor in, Commands commands) {
    in.expect("declare");
    String name = in.name();
    Set<String> words = new HashSet<>();
    while (!in.accept("cursor")) {
      if (in.accept("no", "scroll")) {
        words.add("no scroll");
      } else if (Stream.of("binary", "scroll", "insensitive", "asensitive").anyMatch(in::sees)) {
        words.add(in.name());
      } else {
        throw in.unexpected();
      }
    }
    if (words.contains("scroll") && words.contains("no scroll")) {
      throw new TarnException(
          ErrorCode.INVALID_CURSOR_DEFINITION, "cannot specify both SCROLL and NO SCROLL");
    }
    boolean hold = !in.accept("without", "hold") && in.accept("with", "hold");
    in.expect("for");
    TarnException noQuery = in.unexpected().withHint("A cursor takes a query.");
    if (in.sees("declare")
        || !(commands.parse(withoutReadOnly(in.rest())) instanceof Select query)) {
      throw noQuery;
    }
    return new Declare(
        name, new Cursor.Options(words.contains("binary"), words.contains("scroll"), hold), query);
  }

  private static List<Token> withoutReadOnly(List<Token> query) {
    int end = Math.max(0, query.size() - 3);
    return new TokenCursor(query.subList(end, query.size())).sees("for", "read", "only")
        ? query.subList(0, end)
        : query;
  }

  @Override
  public Result execute(Context context) {
    if (!options.hold() && context.isAlone()) {
      context.session().requireBlock(TAG);
    }
    Registry<OpenCursor> cursors = context.session().names().cursors();
    cursors.requireRoomFor(name);
    if (cursors.all().stream().filter(item -> item.value().declared().isPresent()).count()
        >= MAX_OPEN) {
      throw new TarnException(
              ErrorCode.LIMIT_EXCEEDED, "a session can have at most %d declared cursors", MAX_OPEN)
          .withHint("CLOSE those that are no longer needed.");
    }
    Cursor cursor =
        new Cursor(name, options, open(context), context.cancellation(), Entitlement.of(context));
    cursors.add(
        name, new OpenCursor(context.statement(), context.statementStart(), Optional.of(cursor)));
    cursors.whenRemoved(name, cursor::close);
    return Result.done(TAG);
  }

  private RowStore open(Context context) {
    // The limits on a result hold for all of the cursor's rows together.
    Rows rows =
        context.limited(context.session().leased(query.execute(context)).rows().orElseThrow());
    Rows owning = rows.presentedAs(rows.columns(), context.handOverSources());
    if (!options.hold() && !options.scroll()) {
      return RowStore.passing(owning);
    }
    RowStore store = RowStore.keeping(owning, context.lake().scratch());
    try {
      // To wait for the COMMIT would do the work where no limit of a role reaches it.
      if (options.hold()) {
        store.readToEnd();
      }
      return store;
    } catch (RuntimeException | Error failure) {
      store.close();
      throw failure;
    }
  }

  @Override
  public Optional<List<Column>> describe(Context context) {
    query.describe(context);
    return Optional.empty();
  }

  @Override
  public boolean isRepeatable() {
    return false;
  }
}
