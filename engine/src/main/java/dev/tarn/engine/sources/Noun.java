package dev.tarn.engine.sources;

import dev.tarn.catalog.access.RuleBook;
import dev.tarn.catalog.compute.Compute;
import dev.tarn.catalog.sources.Secret;
import dev.tarn.catalog.sources.SourceCatalog;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Lake;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Select;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.ddl.Dependents;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/** What the statements about secrets, catalogs and computes have in common. */
public enum Noun {
  SECRET,
  CATALOG,
  COMPUTE;

  /** The words of a CREATE, up to the name. */
  public record Creation(String name, boolean replace, boolean ifNotExists) {}

  String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  public Creation parseCreate(TokenCursor cursor) {
    cursor.expect("create");
    boolean replace = cursor.accept("or", "replace");
    cursor.expect(word());
    boolean ifNotExists = cursor.accept("if", "not", "exists");
    if (replace && ifNotExists) {
      throw new TarnException(
          ErrorCode.SYNTAX_ERROR, "OR REPLACE and IF NOT EXISTS cannot be used together");
    }
    return new Creation(cursor.name(), replace, ifNotExists);
  }

  public Command create(Creation creation, Consumer<Context> edit) {
    String tag = "CREATE " + this;
    return context -> {
      requireMayEdit(context, tag);
      if (creation.ifNotExists() && exists(context, creation.name())) {
        skip(context, creation.name(), "already exists");
        return Result.done(tag);
      } else if (!creation.replace() || !exists(context, creation.name())) {
        requireFree(context, creation.name());
      }
      edit.accept(context);
      return Result.done(tag);
    };
  }

  /** Reads an ALTER, of which {@code action} reads what follows the name. */
  public Command alter(
      TokenCursor cursor, Function<TokenCursor, BiConsumer<Context, String>> action) {
    cursor.expect("alter", word());
    boolean ifExists = cursor.accept("if", "exists");
    return each("ALTER " + this, ifExists, List.of(cursor.name()), action.apply(cursor));
  }

  /** {@code edits} gives what drops one, for whether the statement has CASCADE. */
  public Command drop(TokenCursor cursor, Function<Boolean, BiConsumer<Context, String>> edits) {
    cursor.expect("drop", word());
    boolean ifExists = cursor.accept("if", "exists");
    List<String> names = cursor.list(cursor::name);
    if (this != CATALOG && cursor.sees("cascade")) {
      throw cursor.unsupported("DROP " + this + " with CASCADE");
    }
    return each("DROP " + this, ifExists, names, edits.apply(Dependents.parseCascade(cursor)));
  }

  public Command show(TokenCursor cursor) {
    cursor.expect("show", word() + "s");
    return new Select(
        Fragment.of("SELECT * FROM").name("sys", word() + "s").sql("ORDER BY name").tokens());
  }

  private Command each(
      String tag, boolean ifExists, List<String> names, BiConsumer<Context, String> edit) {
    return context -> {
      requireMayEdit(context, tag);
      for (String name : names) {
        if (ifExists && !exists(context, name)) {
          skip(context, name, "does not exist");
        } else {
          edit.accept(context, name);
        }
      }
      return Result.done(tag);
    };
  }

  /** A catalog or a compute makes the server call a host, and send it a secret. */
  private void requireMayEdit(Context context, String statement) {
    context.requireReadWrite(statement);
    context.rights().requireSuperuser("make, change and drop " + word() + "s");
  }

  private boolean exists(Context context, String name) {
    RuleBook<String, ?> book =
        switch (this) {
          case SECRET -> Secret.BOOK;
          case CATALOG -> SourceCatalog.BOOK;
          case COMPUTE -> Compute.BOOK;
        };
    return context.rules().find(book, name).isPresent();
  }

  public void requireFree(Context context, String name) {
    if (exists(context, Names.checkNew(name))) {
      throw new TarnException(ErrorCode.DUPLICATE_OBJECT, "%s \"%s\" already exists", word(), name);
    } else if (this == CATALOG
        && (name.equals(Lake.DATABASE) || name.startsWith(Lake.DATABASE + "/"))) {
      throw new TarnException(
          ErrorCode.RESERVED_NAME, "\"%s\" is the name of the lake itself", name);
    }
  }

  /** {@code users} are titles, such as {@code mirror "shop"}. */
  public void requireUnused(String name, String verb, List<String> users) {
    if (!users.isEmpty()) {
      throw new TarnException(
              ErrorCode.DEPENDENT_OBJECTS,
              "cannot %s %s \"%s\" because %s uses it",
              verb,
              word(),
              name,
              users.get(0))
          .withHint(
              "First drop %s%s.",
              String.join(", ", users),
              this == SECRET ? ", or set another password with ALTER CATALOG" : "");
    }
  }

  TarnException missing(String name) {
    return new TarnException(ErrorCode.UNDEFINED_OBJECT, "%s \"%s\" does not exist", word(), name);
  }

  private void skip(Context context, String name, String why) {
    context.notice(Notice.of(word() + " \"" + name + "\" " + why + ", skipping"));
  }
}
