package dev.tarn.engine.copy;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.command.Select;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.locations.LocationEdits;
import dev.tarn.engine.roles.Secretly;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** The statements about locations. */
public final class LocationCommands {
  private LocationCommands() {}

  public static void register(Commands commands) {
    commands.register(
        new Secretly(LocationCommands::create), "create location", "create or replace location");
    commands.register(new Secretly(LocationCommands::alter), "alter location");
    commands.register(LocationCommands::drop, "drop location");
    commands.register(LocationCommands::show, "show locations");
  }

  private static Command create(TokenCursor cursor) {
    cursor.expect("create");
    boolean replace = cursor.accept("or", "replace");
    cursor.expect("location");
    boolean ifNotExists = cursor.accept("if", "not", "exists");
    if (replace && ifNotExists) {
      throw new TarnException(
          ErrorCode.SYNTAX_ERROR, "OR REPLACE and IF NOT EXISTS cannot be used together");
    }
    String name = cursor.name();
    cursor.expect("url");
    String url = cursor.string();
    Map<String, String> options = cursor.accept("with") ? options(cursor) : Map.of();
    return context -> {
      LocationEdits edits = new LocationEdits(context, "CREATE LOCATION");
      if (ifNotExists && edits.exists(name)) {
        skip(context, name, "already exists");
      } else {
        edits.create(name, url, options, replace);
      }
      return Result.done("CREATE LOCATION");
    };
  }

  private static Command alter(TokenCursor cursor) {
    cursor.expect("alter", "location");
    boolean ifExists = cursor.accept("if", "exists");
    String name = cursor.name();
    return each("ALTER LOCATION", ifExists, List.of(name), alteration(cursor));
  }

  private static BiConsumer<LocationEdits, String> alteration(TokenCursor cursor) {
    if (cursor.accept("rename", "to")) {
      String newName = cursor.name();
      return (edits, name) -> edits.rename(name, newName);
    } else if (cursor.accept("set", "url")) {
      String url = cursor.string();
      return (edits, name) -> edits.setUrl(name, url);
    } else if (cursor.accept("set")) {
      Map<String, String> options = options(cursor);
      return (edits, name) -> edits.setOptions(name, options, List.of());
    } else if (cursor.accept("reset")) {
      List<String> options = cursor.listInParentheses(cursor::name);
      return (edits, name) -> edits.setOptions(name, Map.of(), options);
    }
    throw cursor.unexpected().withHint("The forms are SET URL, SET (…), RESET (…) and RENAME TO.");
  }

  private static Command drop(TokenCursor cursor) {
    cursor.expect("drop", "location");
    boolean ifExists = cursor.accept("if", "exists");
    return each("DROP LOCATION", ifExists, cursor.list(cursor::name), LocationEdits::drop);
  }

  private static Command each(
      String tag, boolean ifExists, List<String> names, BiConsumer<LocationEdits, String> edit) {
    return context -> {
      LocationEdits edits = new LocationEdits(context, tag);
      for (String name : names) {
        if (ifExists && !edits.exists(name)) {
          skip(context, name, "does not exist");
        } else {
          edit.accept(edits, name);
        }
      }
      return Result.done(tag);
    };
  }

  private static Command show(TokenCursor cursor) {
    cursor.expect("show", "locations");
    return new Select(Fragment.of("SELECT * FROM sys.locations ORDER BY name").tokens());
  }

  private static Map<String, String> options(TokenCursor cursor) {
    Map<String, String> options = new HashMap<>();
    cursor.listInParentheses(
        () -> {
          String name = cursor.name();
          cursor.expect("=");
          String value =
              cursor.sees("true") || cursor.sees("false") ? cursor.next().text() : cursor.string();
          if (options.put(name, value) != null) {
            throw new TarnException(ErrorCode.SYNTAX_ERROR, "option \"%s\" is given twice", name);
          }
          return name;
        });
    return options;
  }

  private static void skip(Context context, String name, String why) {
    context.notice(Notice.of("location \"" + name + "\" " + why + ", skipping"));
  }
}
