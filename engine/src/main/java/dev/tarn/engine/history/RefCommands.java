package dev.tarn.engine.history;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.BranchOptions;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.Refs;
import dev.tarn.catalog.Standstill;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.access.Securable;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.duck.tree.TimeTravel;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.Versions;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** CREATE, ALTER, DROP and USE of branches and tags. */
public final class RefCommands {
  private RefCommands() {}

  public static Command create(TokenCursor cursor) {
    cursor.expect("create");
    String kind = cursor.name();
    boolean ifNotExists = cursor.accept("if", "not", "exists");
    String name = Names.checkNew(refName(cursor));
    if (name.isEmpty() || Versions.isNumber(name)) {
      throw new TarnException(
          ErrorCode.INVALID_NAME,
          "a %s cannot be named \"%s\", which would read as a commit's number",
          kind,
          name);
    }
    if (name.startsWith(Ref.JOB_PREFIX)) {
      throw new TarnException(
          ErrorCode.RESERVED_NAME,
          "names that begin with %s are for the branches of jobs",
          Ref.JOB_PREFIX);
    }
    Optional<List<Token>> from =
        cursor.accept("from") || cursor.accept("at")
            ? Optional.of(cursor.until(next -> next.sees("with", "(") || seesExpect(next)))
            : Optional.empty();
    Optional<CommitId> expected =
        cursor.accept("expect") ? Optional.of(commitNumber(cursor)) : Optional.empty();
    if (kind.equals("tag") && cursor.sees("with")) {
      throw cursor.unexpected().withHint("Only a branch has options.");
    }
    OptionChanges changes =
        cursor.accept("with") ? OptionChanges.parseSet(cursor) : OptionChanges.NONE;
    String tag = "CREATE " + kind.toUpperCase(Locale.ROOT);
    return context -> {
      requireNoTransaction(context, tag);
      BranchOptions options = changes.appliedTo(name, BranchOptions.NONE, context.statementStart());
      Refs refs = context.lake().catalog().refs();
      CatalogSnapshot start =
          from.map(tokens -> context.lake().catalog().history().whole(version(context, tokens)))
              .orElseGet(() -> context.transaction().snapshot());
      Optional<Standstill> origin =
          expected.map(commit -> standstill(context, from, start, commit));
      // A read that failed after the write would report an error for a name that exists.
      boolean open =
          context
              .rights()
              .as(Rights.everyone())
              .holds(Privilege.USAGE, Securable.of(start.branch()));
      if (!(kind.equals("tag")
          ? refs.createTag(name, start, context.user(), origin)
          : refs.createBranch(name, start, context.user(), options, origin))) {
        String taken = "a branch or tag \"" + name + "\" already exists";
        if (!ifNotExists) {
          throw new TarnException(ErrorCode.DUPLICATE_OBJECT, "%s", taken);
        }
        context.notice(Notice.of(taken + ", skipping"));
      } else {
        context.session().created(name);
        if (!open) {
          context.notice(closed(kind, name));
        }
      }
      return Result.done(tag);
    };
  }

  /** A branch may itself be named "expect". */
  private static boolean seesExpect(TokenCursor cursor) {
    return cursor.sees("expect") && cursor.peek(1).kind() == Token.Kind.NUMBER;
  }

  private static Standstill standstill(
      Context context, Optional<List<Token>> from, CatalogSnapshot start, CommitId expected) {
    Refs refs = context.lake().catalog().refs();
    Ref origin =
        from.map(RefCommands::originName)
            .map(name -> refs.find(name).orElseThrow(() -> missing("branch or tag", name)))
            .orElseGet(() -> context.session().ref());
    // The start was read earlier, and must be the expected commit too.
    refs.requireAt(origin.name(), start.commit(), expected);
    return new Standstill(origin, expected);
  }

  private static String originName(List<Token> from) {
    Token first = from.get(0);
    if (from.size() > 1
        || !(first.isName() || first.kind() == Token.Kind.STRING)
        || Versions.isNumber(first.text())) {
      throw new TarnException(
              ErrorCode.INVALID_PARAMETER_VALUE,
              "EXPECT needs the name of a branch or tag to start from")
          .withHint("A commit does not move, so leave the expected one out.");
    }
    return first.text();
  }

  private static Notice closed(String kind, String name) {
    return Notice.of(
        "%s \"%s\" is open only to you, since it shows a branch that is not open to everyone"
            .formatted(kind, name));
  }

  /** Whether the statement is an ALTER BRANCH that changes options. */
  public static boolean seesAlter(TokenCursor cursor) {
    return cursor.sees("alter", "branch")
        && (cursor.peek(3).is("set") || cursor.peek(3).is("reset"));
  }

  public static Command alter(TokenCursor cursor) {
    cursor.expect("alter", "branch");
    String name = refName(cursor);
    OptionChanges changes =
        cursor.next().is("set") ? OptionChanges.parseSet(cursor) : OptionChanges.parseReset(cursor);
    return context -> {
      context.requireReadWrite("ALTER BRANCH");
      Ref ref = require(context, "branch", name);
      context.rights().requireOwner(ref);
      BranchId branch = ref.branch().orElseThrow();
      Rules rules = context.rules();
      BranchOptions old =
          rules.find(BranchOptions.BOOK, branch).orElseThrow(() -> missing("branch", name));
      context.change(
          rules.with(
              BranchOptions.BOOK,
              branch,
              Optional.of(changes.appliedTo(name, old, context.statementStart()))));
      return Result.done("ALTER BRANCH");
    };
  }

  public static Command drop(TokenCursor cursor) {
    cursor.expect("drop");
    String kind = cursor.name();
    boolean ifExists = cursor.accept("if", "exists");
    String name = refName(cursor);
    Optional<CommitId> expected =
        cursor.accept("expect") ? Optional.of(commitNumber(cursor)) : Optional.empty();
    String tag = "DROP " + kind.toUpperCase(Locale.ROOT);
    return context -> {
      requireNoTransaction(context, tag);
      context.requireAlone(tag);
      if (ifExists && context.lake().catalog().refs().find(name).isEmpty()) {
        context.notice(Notice.of(kind + " \"" + name + "\" does not exist, skipping"));
      } else if (name.equals(context.session().ref().name()) && !name.equals(Ref.MAIN)) {
        throw new TarnException(
                ErrorCode.OBJECT_IN_USE, "cannot drop \"%s\", which this session uses", name)
            .withHint("USE BRANCH main first.");
      } else {
        Ref ref = require(context, kind, name);
        context.rights().requireOwner(ref);
        context.lake().catalog().refs().drop(ref, expected);
      }
      return Result.done(tag);
    };
  }

  public static Command use(TokenCursor cursor) {
    cursor.expect("use");
    if (!cursor.sees("branch") && !cursor.sees("tag")) {
      throw cursor
          .unexpected()
          .withHint("Write USE BRANCH or USE TAG. SET search_path chooses a schema.");
    }
    String kind = cursor.name();
    String name = refName(cursor);
    return context -> {
      Ref ref = require(context, kind, name);
      context.rights().require(Privilege.USAGE, ref);
      context.session().use(ref);
      return Result.done("USE " + kind.toUpperCase(Locale.ROOT));
    };
  }

  /** A version that is written as a bare name, or as any expression. */
  static CatalogSnapshot version(Context context, List<Token> tokens) {
    if (tokens.size() == 1 && tokens.get(0).isName()) {
      return Versions.named(context, tokens.get(0).text());
    }
    try (Pipeline pipeline = new Pipeline(context)) {
      return Versions.of(context, TimeTravel.Unit.VERSION, pipeline.evaluate(tokens));
    }
  }

  private static void requireNoTransaction(Context context, String statement) {
    context.session().requireNoTransaction(statement);
    context.requireReadWrite(statement);
  }

  public static Ref require(Context context, String kind, String name) {
    Ref ref = context.lake().catalog().refs().find(name).orElseThrow(() -> missing(kind, name));
    if (ref.isTag() != kind.equals("tag")) {
      throw new TarnException(ErrorCode.WRONG_OBJECT_TYPE, "\"%s\" is not a %s", name, kind)
          .withHint("It is a %s.", ref.isTag() ? "tag" : "branch");
    }
    return ref;
  }

  public static String refName(TokenCursor cursor) {
    return cursor.peek().kind() == Token.Kind.STRING ? cursor.string() : cursor.name();
  }

  /** Reads a commit's number, as after EXPECT. */
  public static CommitId commitNumber(TokenCursor cursor) {
    if (cursor.peek().kind() != Token.Kind.NUMBER || !cursor.peek().text().matches("[0-9]{1,18}")) {
      throw cursor.unexpected().withHint("Expected a commit's number here.");
    }
    return new CommitId(Long.parseLong(cursor.next().text()));
  }

  private static TarnException missing(String kind, String name) {
    return new TarnException(ErrorCode.UNDEFINED_OBJECT, "%s \"%s\" does not exist", kind, name);
  }
}
