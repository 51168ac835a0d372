package dev.tarn.server.signon;

import com.nimbusds.jose.util.JSONArrayUtils;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Names;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The roles and properties that an operator has opened to a provider. It can give no others. */
public final class Mapping {
  private record Pair(String outside, String inside) {}

  private final List<Pair> roles;
  private final List<Pair> properties;

  private Mapping(List<Pair> roles, List<Pair> properties) {
    this.roles = roles;
    this.properties = properties;
  }

  /**
   * Each item is {@code outside=inside}, or one name for both.
   *
   * @param flags how the flags' names begin, such as {@code --oidc}
   */
  public static Mapping of(String flags, List<String> roles, List<String> properties) {
    Mapping mapping =
        new Mapping(pairs(flags + "-roles", roles), pairs(flags + "-properties", properties));
    if (mapping.properties.stream().map(Pair::inside).distinct().count() < properties.size()) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE, "%s-properties gives one property twice", flags);
    }
    return mapping;
  }

  private static List<Pair> pairs(String flag, List<String> items) {
    return items.stream().map(item -> pair(flag, item)).toList();
  }

  private static Pair pair(String flag, String item) {
    int equals = item.lastIndexOf('=');
    Pair pair =
        new Pair(
            (equals < 0 ? item : item.substring(0, equals)).strip(),
            Names.checkNew(item.substring(equals + 1).strip()));
    if (pair.outside().isEmpty() || pair.inside().isEmpty()) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE,
          "%s takes a name, or two with = between, not \"%s\"",
          flag,
          item);
    }
    return pair;
  }

  boolean givesRoles() {
    return !roles.isEmpty();
  }

  Set<String> roles(Predicate<String> isInGroup) {
    return roles.stream()
        .filter(pair -> isInGroup.test(pair.outside()))
        .map(Pair::inside)
        .collect(Collectors.toSet());
  }

  /** The claims or attributes that properties come from. */
  List<String> sources() {
    return properties.stream().map(Pair::outside).toList();
  }

  /** A value that is not a text becomes its JSON. */
  Map<String, String> properties(Function<String, Optional<?>> source) {
    Map<String, String> values = new HashMap<>();
    for (Pair pair : properties) {
      source.apply(pair.outside()).ifPresent(value -> values.put(pair.inside(), text(value)));
    }
    return values;
  }

  private static String text(Object value) {
    if (value instanceof String text) {
      return text;
    }
    String inBrackets = JSONArrayUtils.toJSONString(List.of(value));
    return inBrackets.substring(1, inBrackets.length() - 1);
  }
}
