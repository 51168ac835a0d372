package dev.tarn.engine.ddl;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Acl;
import dev.tarn.catalog.access.Role;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.context.SchemaPath;
import dev.tarn.engine.grants.Owners;
import dev.tarn.engine.roles.RoleName;
import dev.tarn.engine.sources.HostedTables;
import java.util.Optional;

/** CREATE SCHEMA and ALTER SCHEMA. */
public final class SchemaCommands {
  private SchemaCommands() {}

  public static Command create(TokenCursor cursor) {
    cursor.expect("create", "schema");
    boolean ifNotExists = cursor.accept("if", "not", "exists");
    Optional<SchemaPath> given =
        cursor.sees("authorization") ? Optional.empty() : Optional.of(SchemaPath.parse(cursor));
    Optional<RoleName> authorized =
        cursor.accept("authorization") ? Optional.of(RoleName.parse(cursor)) : Optional.empty();
    return context -> {
      context.requireWritable("CREATE SCHEMA", ObjectId.ROOT);
      Role owner = authorized.map(role -> role.require(context)).orElse(context.rights().role());
      Optional<String> catalog = given.flatMap(SchemaPath::catalog);
      if (catalog.isEmpty()) {
        context.rights().requireCreateSchema();
      }
      context.rights().requireMemberOf(owner);
      String name = given.map(SchemaPath::name).orElse(owner.name());
      if (catalog.isPresent()) {
        if (!new HostedTables(context).createSchema(catalog.get(), name, owner)) {
          taken(context, catalog.get() + "." + name, ifNotExists);
        }
      } else if (ifNotExists && context.names().findSchema(name).isPresent()) {
        taken(context, name, true);
      } else {
        Entry schema = context.transaction().createSchema(requireFree(context, name));
        context.change(context.rules().with(Acl.initial(schema, owner.id())));
      }
      return Result.done("CREATE SCHEMA");
    };
  }

  /** For a superuser's statement that fills a schema, which becomes theirs if it is new. */
  public static ObjectId findOrCreate(Context context, String name) {
    return find(context, name)
        .orElseGet(
            () -> {
              Entry schema = context.transaction().createSchema(requireFree(context, name));
              context.adopt(schema);
              return schema;
            })
        .id();
  }

  private static void taken(Context context, String name, boolean skip) {
    String message = "schema \"" + name + "\" already exists";
    if (!skip) {
      throw new TarnException(ErrorCode.DUPLICATE_SCHEMA, "%s", message);
    }
    context.notice(
        new Notice(
            Notice.Severity.NOTICE, ErrorCode.DUPLICATE_SCHEMA.sqlState(), message + ", skipping"));
  }

  public static Command alter(TokenCursor cursor) {
    cursor.expect("alter", "schema");
    SchemaPath path = SchemaPath.parse(cursor);
    String name = path.name();
    if (cursor.accept("owner", "to")) {
      RoleName heir = RoleName.parse(cursor);
      return context -> {
        context.requireReadWrite("ALTER SCHEMA");
        Owners.transfer(
            context, path.remote(context, false).orElseGet(() -> require(context, name)), heir);
        return Result.done("ALTER SCHEMA");
      };
    } else if (path.catalog().isPresent()) {
      throw cursor
          .unsupported("this form of ALTER SCHEMA in another catalog")
          .withHint("The one form is OWNER TO.");
    }
    cursor.expect("rename", "to");
    String newName = cursor.name();
    return context -> {
      context.requireWritable("ALTER SCHEMA", ObjectId.ROOT);
      Entry schema = require(context, name);
      context.rights().requireOwner(schema);
      context.rights().requireCreateSchema();
      context.transaction().update(schema.named(ObjectId.ROOT, requireFree(context, newName)));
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

  public static Entry require(Context context, String name) {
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
