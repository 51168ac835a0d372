package dev.tarn.engine.shares;

import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.RoleValues;
import dev.tarn.catalog.access.Rules;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.audit.Secrets;
import dev.tarn.engine.context.Limit;
import dev.tarn.engine.context.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What ALTER ROLE … SET has stored for one role, or for {@link RoleId#PUBLIC}. A limit that a
 * superuser has imposed is kept apart from the value that a user has chosen for themselves.
 */
public record RoleDefaults(Map<String, String> stored) {
  private static final String IMPOSED = "limit ";

  public static RoleDefaults of(Rules rules, RoleId role) {
    return new RoleDefaults(RoleValues.SETTINGS.of(rules, role));
  }

  /** What a user's sessions begin with. A role that they have left since is passed over. */
  public static Map<String, String> atLogin(Rights user) {
    Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    values.putAll(of(user.rules(), RoleId.PUBLIC).stored());
    values.putAll(of(user.rules(), user.role().id()).stored());
    values.keySet().removeIf(name -> name.startsWith(IMPOSED));
    values.computeIfPresent(
        Settings.ROLE,
        (name, role) ->
            user.rules().role(role).filter(known -> user.isMemberOf(known.id())).isPresent()
                ? role
                : null);
    return values;
  }

  Optional<String> imposed(Limit limit) {
    return Optional.ofNullable(stored.get(IMPOSED + limit.setting()));
  }

  /** Sets a value, or without one resets it. Only a superuser reaches a limit. */
  public RoleDefaults with(String name, Optional<String> value, boolean superuser) {
    Map<String, String> values = new HashMap<>(stored);
    values.remove(name);
    String key = superuser && Limit.named(name).isPresent() ? IMPOSED + name : name;
    values.compute(key, (unused, old) -> value.orElse(null));
    return new RoleDefaults(values);
  }

  public RoleDefaults reset(boolean superuser) {
    Map<String, String> values = new HashMap<>(stored);
    values.keySet().removeIf(name -> superuser || !name.startsWith(IMPOSED));
    return new RoleDefaults(values);
  }

  /**
   * As {@code name=value}, in the manner of {@code rolconfig}, which is NULL without any. Every
   * user sees it.
   */
  public Optional<List<String>> listed() {
    Map<String, String> values = new TreeMap<>(stored);
    for (Limit limit : Limit.values()) {
      values.remove(IMPOSED + limit.setting());
      imposed(limit).ifPresent(value -> values.merge(limit.setting(), value, limit::tighter));
    }
    values.replaceAll(
        (name, value) -> Secrets.mayBeIn(name) || Secrets.isIn(value) ? "***" : value);
    return Optional.of(
            values.entrySet().stream().map(each -> each.getKey() + "=" + each.getValue()).toList())
        .filter(list -> !list.isEmpty());
  }
}
