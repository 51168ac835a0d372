package dev.tarn.engine.roles;

import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Names;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A role as a statement names it: by its name, or as CURRENT_USER, SESSION_USER or PUBLIC. */
public record RoleName(Token token) {
  public static RoleName parse(TokenCursor cursor) {
    Token token = cursor.peek();
    cursor.name();
    return new RoleName(token);
  }

  public static List<RoleName> parseList(TokenCursor cursor) {
    return cursor.list(() -> parse(cursor));
  }

  public String text() {
    return token.text();
  }

  public Optional<Role> find(Context context) {
    if (token.is("current_user") || token.is("current_role")) {
      return Optional.of(context.rights().role());
    }
    return token.is("session_user")
        ? Optional.of(context.login().role())
        : context.rules().role(text());
  }

  public Role require(Context context) {
    return find(context)
        .orElseThrow(
            () ->
                new TarnException(ErrorCode.UNDEFINED_OBJECT, "role \"%s\" does not exist", text())
                    .at(token.start()));
  }

  /** Where PUBLIC may stand too. */
  public RoleId grantee(Context context) {
    return text().equals("public") ? RoleId.PUBLIC : require(context).id();
  }

  /** Whether no role can have this name, even in quotes. */
  public static boolean isReserved(String name) {
    return Set.of("public", "none").contains(name) || name.startsWith("pg_");
  }

  /** The name, for a role that is to take it. */
  String requireFree(Context context) {
    if (Stream.of("current_user", "current_role", "session_user").anyMatch(token::is)
        || isReserved(text())) {
      throw new TarnException(ErrorCode.RESERVED_NAME, "role name \"%s\" is reserved", text())
          .at(token.start());
    } else if (find(context).isPresent()) {
      throw new TarnException(ErrorCode.DUPLICATE_OBJECT, "role \"%s\" already exists", text());
    }
    return Names.checkNew(text());
  }
}
