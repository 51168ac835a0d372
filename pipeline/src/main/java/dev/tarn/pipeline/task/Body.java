package dev.tarn.pipeline.task;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Statement;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.query.Gate;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * What follows AS: one statement, or several in a string. Only listed kinds of statement may stand
 * there, so none can end the run's transaction, change its session or make a credential.
 *
 * @param position where it begins in the user's SQL
 */
record Body(String sql, List<Command> commands, int position) {
  private static final Set<String> ON_ROWS =
      Set.of(
          "select",
          "with",
          "values",
          "table",
          "from",
          "(",
          "insert",
          "update",
          "delete",
          "merge",
          "truncate",
          "copy",
          "comment");
  private static final Set<String> ON_OBJECTS = Set.of("create", "alter", "drop");
  private static final Set<String> MODIFIERS =
      Set.of("or", "replace", "local", "temp", "temporary", "unlogged");
  private static final Set<String> OBJECTS = Set.of("table", "view", "schema");
  private static final Set<String> UPKEEP = Set.of("vacuum", "optimize", "flush", "refresh");

  static Body parse(TokenCursor cursor, Commands commands) {
    int position = cursor.peek().start();
    String sql =
        cursor.peek().kind() == Token.Kind.STRING
            ? cursor.string()
            : Fragment.render(cursor.rest());
    try {
      List<Statement> statements = Statement.split(sql);
      if (statements.isEmpty()) {
        throw missing();
      }
      statements.forEach(statement -> requireFit(statement, statements.size() == 1));
      return new Body(
          sql,
          statements.stream().map(statement -> commands.parse(statement.tokens())).toList(),
          position);
    } catch (TarnException failure) {
      throw failure.at(position);
    }
  }

  static TarnException missing() {
    return new TarnException(ErrorCode.SYNTAX_ERROR, "a task needs a statement after AS");
  }

  /**
   * Whether it makes commits of its own, and so runs outside a transaction. Each may be repeated.
   */
  static boolean commitsByItself(Statement statement) {
    TokenCursor cursor = new TokenCursor(statement.tokens());
    return UPKEEP.stream().anyMatch(cursor::sees) || cursor.sees("merge", "branch");
  }

  private static void requireFit(Statement statement, boolean alone) {
    List<Token> tokens = statement.tokens();
    Gate.checkTokens(tokens);
    Token first = tokens.get(0);
    String verb = first.text().toUpperCase(Locale.ROOT);
    if (statement.parameterCount() > 0) {
      throw new TarnException(ErrorCode.UNDEFINED_PARAMETER, "a task has no parameters");
    } else if (statement.concernsOnlyItsSession()) {
      throw new TarnException(ErrorCode.NOT_SUPPORTED, "a task cannot hold %s", verb)
          .withHint(
              "A run is one transaction, with its owner's rights and the settings of its creation. Write several statements as AS $$ …; … $$.");
    } else if (commitsByItself(statement)) {
      if (!alone) {
        throw new TarnException(
                ErrorCode.ACTIVE_TRANSACTION, "%s cannot share a task with other statements", verb)
            .withHint("Give it a task of its own, which runs AFTER this one.");
      }
    } else if (ON_ROWS.stream().noneMatch(first::is) && !definesObject(tokens)) {
      throw new TarnException(ErrorCode.NOT_SUPPORTED, "a task cannot run this kind of statement")
          .withHint(
              "It runs queries, changes of rows, tables, views and schemas, COPY, REFRESH, MERGE BRANCH, FLUSH, OPTIMIZE and VACUUM.");
    }
  }

  private static boolean definesObject(List<Token> tokens) {
    return ON_OBJECTS.contains(tokens.get(0).text())
        && tokens.stream()
            .skip(1)
            .map(Token::text)
            .dropWhile(MODIFIERS::contains)
            .limit(1)
            .anyMatch(OBJECTS::contains);
  }

  /**
   * Refuses bad syntax. What the statements name may yet be made, also by those before them, so
   * other faults are only warned of, and only in the first.
   */
  StoredSql checked(Context context) {
    for (int i = 0; i < commands.size(); i++) {
      try {
        Optional<List<Column>> unused = commands.get(i).describe(context);
      } catch (TarnException failure) {
        context.cancellation().check();
        if (failure.code() == ErrorCode.SYNTAX_ERROR) {
          throw failure.at(position);
        } else if (i == 0) {
          context.notice(
              Notice.warning(failure.code(), "the task would fail now: " + failure.getMessage()));
        }
      }
    }
    return StoredSql.of(context, sql);
  }
}
