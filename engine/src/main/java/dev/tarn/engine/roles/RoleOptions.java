package dev.tarn.engine.roles;

import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.Rules;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.signon.Confinement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;

/** The options of CREATE ROLE and ALTER ROLE. */
final class RoleOptions {
  private static final String PASSWORD = "password";
  private static final List<Role.Attribute> CHOSEN =
      List.of(Role.Attribute.LOGIN, Role.Attribute.SUPERUSER, Role.Attribute.INHERIT);
  private static final List<String> ABSENT =
      List.of("createdb", "createrole", "replication", "bypassrls");

  private final Map<String, BiFunction<Context, Role, Role>> changes = new LinkedHashMap<>();
  private PropertyChanges properties = PropertyChanges.NONE;
  private Optional<IdentityOption> identity = Optional.empty();

  /** Reads one option, and returns false if none comes next. */
  boolean accept(TokenCursor cursor) {
    for (Role.Attribute attribute : CHOSEN) {
      String word = attribute.name().toLowerCase(Locale.ROOT);
      if (cursor.sees(word) || cursor.sees("no" + word)) {
        boolean present = cursor.next().is(word);
        return add(word, (context, role) -> role.with(attribute, present));
      }
    }
    if (cursor.accept(PASSWORD) || cursor.accept("encrypted", PASSWORD)) {
      Optional<String> password =
          cursor.accept("null") ? Optional.empty() : Optional.of(cursor.string());
      return add(
          PASSWORD,
          (context, role) -> role.withPasswordVerifier(password.map(Passwords::verifierOf)));
    } else if (cursor.accept("valid", "until")) {
      String end = cursor.string();
      return add("valid until", (context, role) -> role.withValidUntil(Times.at(context, end)));
    } else if (cursor.sees("(") || cursor.sees("with", "(") || cursor.sees("set", "(")) {
      cursor.optional(cursor.sees("set") ? "set" : "with");
      return addProperties(PropertyChanges.parseSet(cursor));
    } else if (cursor.accept("identity")) {
      identity = Optional.of(IdentityOption.parse(cursor));
      return add("identity", (context, role) -> role);
    } else if (cursor.accept("reset")) {
      return addProperties(PropertyChanges.parseReset(cursor));
    }
    return acceptAbsence(cursor);
  }

  /** Dumps and tools spell out that a role lacks what no role here has. */
  private boolean acceptAbsence(TokenCursor cursor) {
    for (String word : ABSENT) {
      if (cursor.accept("no" + word)) {
        return add(word, (context, role) -> role);
      } else if (cursor.sees(word)) {
        throw cursor
            .unsupported(word.toUpperCase(Locale.ROOT))
            .withHint(
                "A superuser makes roles. WITH ADMIN OPTION lets others choose a role's members.");
      }
    }
    if (cursor.sees("connection", "limit", "-") && cursor.peek(3).sql().equals("1")) {
      cursor.expect("connection", "limit", "-");
      cursor.next();
      return add("connection limit", (context, role) -> role);
    } else if (cursor.sees("connection", "limit")) {
      throw cursor.unsupported("CONNECTION LIMIT");
    }
    return false;
  }

  private boolean addProperties(PropertyChanges given) {
    properties = given;
    return add("properties", (context, role) -> role);
  }

  private boolean add(String option, BiFunction<Context, Role, Role> change) {
    if (changes.put(option, change) != null) {
      throw new TarnException(ErrorCode.SYNTAX_ERROR, "conflicting or redundant options");
    }
    return true;
  }

  boolean setsOnlyPassword() {
    return changes.keySet().equals(Set.of(PASSWORD));
  }

  /** The session's rules, with the role as these options leave it. */
  Rules applyTo(Context context, Role role) {
    Role changed = role;
    for (BiFunction<Context, Role, Role> change : changes.values()) {
      changed = change.apply(context, changed);
    }
    Rules described = properties.applyTo(context.rules().with(changed), role.id());
    Rules rules = identity.map(option -> option.applyTo(described, role.id())).orElse(described);
    Confinement.requireKept(rules, role.id());
    RecipientCommands.requireUnprivileged(changed);
    return rules;
  }
}
