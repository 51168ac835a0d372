package dev.tarn.pipeline.define;

import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.roles.RoleName;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** The forms of CREATE, ALTER and DROP that every kind of pipeline has. */
public record Grammar(Pipeline.Kind kind) {

  /** What precedes the name in CREATE. */
  public record Creation(boolean orReplace, boolean ifNotExists) {}

  /** What a statement does to a pipeline that the user owns. */
  @FunctionalInterface
  public interface Action {
    void apply(Definitions definitions, Pipeline pipeline);
  }

  /** A name as it was written, and how to find what it stands for, whoever owns that. */
  public record Reference(String text, Function<Definitions, Optional<Pipeline>> finder) {

    /** Reads a name without a schema. */
    public static Reference plain(TokenCursor cursor) {
      String name = cursor.name();
      return new Reference(name, definitions -> definitions.find(name));
    }

    /** Throws unless it exists and the user owns it. */
    public Pipeline require(Definitions definitions) {
      return definitions.requireOwner(
          finder.apply(definitions).orElseThrow(() -> definitions.missing(text)), text);
    }
  }

  /** Such as {@code ALTER DYNAMIC TABLE}. */
  public String tag(String verb) {
    return (verb + " " + kind.noun()).toUpperCase(Locale.ROOT);
  }

  /** Reads {@code CREATE [OR REPLACE] kind [IF NOT EXISTS]}. */
  public Creation create(TokenCursor cursor) {
    cursor.expect("create");
    boolean orReplace = cursor.accept("or", "replace");
    expectKind(cursor);
    boolean ifNotExists = cursor.accept("if", "not", "exists");
    if (orReplace && ifNotExists) {
      throw new TarnException(
          ErrorCode.SYNTAX_ERROR, "OR REPLACE and IF NOT EXISTS cannot be used together");
    }
    return new Creation(orReplace, ifNotExists);
  }

  /**
   * Reads {@code ALTER kind [IF EXISTS] name action}.
   *
   * @param action reads the action, and may leave the common ones to {@link #commonAction}
   */
  public Command alter(
      TokenCursor cursor,
      Function<TokenCursor, Reference> name,
      Function<TokenCursor, Action> action) {
    cursor.expect("alter");
    expectKind(cursor);
    boolean ifExists = cursor.accept("if", "exists");
    Reference subject = name.apply(cursor);
    return each(tag("alter"), ifExists, List.of(subject), action.apply(cursor));
  }

  /** Reads SUSPEND, RESUME, RENAME TO or OWNER TO. */
  public static Action commonAction(TokenCursor cursor) {
    if (cursor.sees("suspend") || cursor.sees("resume")) {
      boolean suspended = cursor.next().is("suspend");
      return (definitions, pipeline) -> definitions.update(pipeline.withSuspended(suspended));
    } else if (cursor.accept("rename", "to")) {
      String name = cursor.name();
      return (definitions, pipeline) -> {
        definitions.requireFree(name);
        definitions.update(pipeline.withName(name));
      };
    } else if (cursor.accept("owner", "to")) {
      RoleName heir = RoleName.parse(cursor);
      return (definitions, pipeline) ->
          definitions.transfer(pipeline, heir.require(definitions.context()));
    }
    throw cursor.unexpected();
  }

  /** Reads {@code DROP kind [IF EXISTS] name, …}. The action drops each. */
  public Command drop(TokenCursor cursor, Function<TokenCursor, Reference> name, Action action) {
    cursor.expect("drop");
    expectKind(cursor);
    boolean ifExists = cursor.accept("if", "exists");
    return each(tag("drop"), ifExists, cursor.list(() -> name.apply(cursor)), action);
  }

  /** Tells why a statement does nothing: it {@code already exists}, or {@code does not exist}. */
  public void skip(Context context, String name, String why) {
    context.notice(Notice.of(kind.noun() + " \"" + name + "\" " + why + ", skipping"));
  }

  private void expectKind(TokenCursor cursor) {
    cursor.expect(kind.noun().split(" ", -1));
  }

  private Command each(String tag, boolean ifExists, List<Reference> names, Action action) {
    return context -> {
      context.requireReadWrite(tag);
      Definitions definitions = new Definitions(context, kind);
      for (Reference name : names) {
        if (ifExists && name.finder().apply(definitions).isEmpty()) {
          skip(context, name.text(), "does not exist");
        } else {
          action.apply(definitions, name.require(definitions));
        }
      }
      return Result.done(tag);
    };
  }
}
