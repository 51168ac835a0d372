package dev.tarn.engine.context;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Lake;
import java.util.List;
import java.util.Optional;

/**
 * A relation's name as it was written: {@code t}, {@code schema.t} or {@code lake.schema.t}.
 *
 * @param position its index in the user's SQL, or -1
 */
public record Name(List<String> parts, int position) {
  public Name {
    if (parts.size() > 3) {
      throw new TarnException(
              ErrorCode.SYNTAX_ERROR,
              "improper qualified name (too many dotted names): %s",
              String.join(".", parts))
          .at(position);
    } else if (parts.size() == 3 && !parts.get(0).equals(Lake.DATABASE)) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED,
              "cross-database references are not implemented: \"%s\"",
              String.join(".", parts))
          .at(position);
    }
  }

  public static Name parse(TokenCursor cursor) {
    int position = cursor.peek().start();
    return new Name(cursor.dottedName(), position);
  }

  public String last() {
    return parts.get(parts.size() - 1);
  }

  public Optional<String> schema() {
    return parts.size() == 1 ? Optional.empty() : Optional.of(parts.get(parts.size() - 2));
  }

  /** For messages. */
  public String text() {
    return String.join(".", parts);
  }
}
