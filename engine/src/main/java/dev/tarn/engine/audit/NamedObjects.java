package dev.tarn.engine.audit;

import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.sharing.ShareCommands;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The branches, tags, locations, secrets, catalogs and shares that a statement is about. No
 * transaction lists them.
 */
final class NamedObjects {
  private static final List<String> KINDS =
      List.of("branch", "tag", "location", "secret", "catalog", "share");

  private NamedObjects() {}

  /** The statement must have parsed. */
  static List<String> in(List<Token> tokens) {
    TokenCursor cursor = new TokenCursor(tokens);
    List<String> names = new ArrayList<>();
    if (skipToKind(cursor) && KINDS.stream().anyMatch(cursor::accept) && !isTableName(cursor)) {
      cursor.optional("if", "exists");
      cursor.optional("if", "not", "exists");
      do {
        Token name = cursor.next();
        if (name.kind() != Token.Kind.PARAMETER) {
          names.add(Secrets.masked(Effects.qualified(Optional.empty(), name.text())));
        }
      } while (cursor.accept(","));
    }
    return names;
  }

  private static boolean skipToKind(TokenCursor cursor) {
    if (cursor.accept("grant") || cursor.accept("revoke")) {
      if (ShareCommands.isGrantOfOne(cursor)) {
        return true;
      }
      cursor.until("on");
      return cursor.accept("on");
    }
    return cursor.accept("create", "or", "replace")
        || cursor.accept("create")
        || cursor.accept("alter")
        || cursor.accept("drop");
  }

  /** As in {@code GRANT SELECT ON location TO ana}. */
  private static boolean isTableName(TokenCursor cursor) {
    return cursor.sees("to")
        || cursor.sees("from")
        || !(cursor.peek().isName() || cursor.peek().kind() == Token.Kind.STRING);
  }
}
