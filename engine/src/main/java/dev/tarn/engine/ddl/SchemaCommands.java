package dev.tarn.engine.ddl;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Names;
import java.util.Optional;

/** CREATE SCHEMA and ALTER SCHEMA. */
public final class SchemaCommands {
  private SchemaCommands() {}

  public static Command create(TokenCursor cursor) {
    cursor.expect("create", "schema");
    boolean ifNotExists = cursor.accept("if", "not", "exists");
    String name = cursor.name();
    if (cursor.sees("authorization")) {
      throw cursor.unsupported("AUTHORIZATION");
    }
    return context -> {
      context.requireWritable("CREATE SCHEMA", ObjectId.ROOT);
      if (ifNotExists && context.names().findSchema(name).isPresent()) {
        context.notice(
            new Notice(
                Notice.Severity.NOTICE,
                ErrorCode.DUPLICATE_SCHEMA.sqlState(),
                "schema \"" + name + "\" already exists, skipping"));
      } else {
        context.transaction().createSchema(requireFree(context, name));
      }
      return Result.done("CREATE SCHEMA");
    };
  }

  public static Command alter(TokenCursor cursor) {
    cursor.expect("alter", "schema");
    String name = cursor.name();
    cursor.expect("rename", "to");
    String newName = cursor.name();
    return context -> {
      context.requireWritable("ALTER SCHEMA", ObjectId.ROOT);
      context
          .transaction()
          .update(require(context, name).named(ObjectId.ROOT, requireFree(context, newName)));
      return Result.done("ALTER SCHEMA");
    };
  }

  static Optional<Entry> find(Context context, String name) {
    if (context.system().isSchema(name) || name.equals(Names.TEMPORARY_SCHEMA)) {
      throw new TarnException(
          ErrorCode.INSUFFICIENT_PRIVILEGE, "permission denied: \"%s\" is a system schema", name);
    }
    return context.transaction().namespace().find(ObjectId.ROOT, name);
  }

  static Entry require(Context context, String name) {
    return find(context, name)
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.UNDEFINED_SCHEMA, "schema \"%s\" does not exist", name));
  }

  private static String requireFree(Context context, String name) {
    if (name.startsWith("pg_")) {
      throw new TarnException(ErrorCode.RESERVED_NAME, "unacceptable schema name \"%s\"", name)
          .withDetail("The prefix \"pg_\" is reserved for system schemas.");
    } else if (context.system().isSchema(name) || context.names().findSchema(name).isPresent()) {
      throw new TarnException(ErrorCode.DUPLICATE_SCHEMA, "schema \"%s\" already exists", name);
    }
    return Names.checkNew(name);
  }
}
