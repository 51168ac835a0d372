package dev.tarn.engine.roles;

import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.RoleValues;
import dev.tarn.catalog.access.Rules;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.signon.Gifts;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The properties that a statement sets on a role. Those that it does not name stay.
 *
 * @param values absent for a property that is removed
 */
record PropertyChanges(Map<String, Optional<String>> values) {
  static final PropertyChanges NONE = new PropertyChanges(Map.of());

  /** Reads {@code (name = value, …)}. */
  static PropertyChanges parseSet(TokenCursor cursor) {
    return parse(
        cursor,
        () -> {
          cursor.expect("=");
          return value(cursor);
        });
  }

  /** Reads {@code (name, …)}. */
  static PropertyChanges parseReset(TokenCursor cursor) {
    return parse(cursor, Optional::empty);
  }

  private static PropertyChanges parse(TokenCursor cursor, Supplier<Optional<String>> value) {
    Map<String, Optional<String>> values = new HashMap<>();
    cursor.expect("(");
    do {
      int position = cursor.peek().start();
      String name = Names.checkNew(cursor.name());
      if (values.put(name, value.get()) != null) {
        throw new TarnException(
                ErrorCode.INVALID_PARAMETER_VALUE, "property \"%s\" specified more than once", name)
            .at(position);
      }
    } while (cursor.accept(","));
    cursor.expect(")");
    return new PropertyChanges(values);
  }

  private static Optional<String> value(TokenCursor cursor) {
    if (cursor.accept("null")) {
      return Optional.empty();
    }
    String sign = cursor.peek(1).kind() == Token.Kind.NUMBER && cursor.accept("-") ? "-" : "";
    boolean bare =
        cursor.peek().kind() == Token.Kind.NUMBER || cursor.sees("true") || cursor.sees("false");
    return Optional.of(bare ? sign + cursor.next().text() : cursor.string());
  }

  Rules applyTo(Rules rules, RoleId role) {
    if (values.isEmpty()) {
      return rules;
    }
    Map<String, String> properties = new HashMap<>(RoleValues.PROPERTIES.of(rules, role));
    values.forEach((name, value) -> properties.compute(name, (unused, old) -> value.orElse(null)));
    return RoleValues.PROPERTIES.set(
        Gifts.withoutProperties(rules, role, values.keySet()), role, properties);
  }
}
