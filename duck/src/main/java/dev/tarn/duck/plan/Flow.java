package dev.tarn.duck.plan;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * The origins whose values reach one value of a query.
 *
 * @param own for a struct whose fields are told apart, only what chose it among other structs
 * @param fields empty unless the value is such a struct
 */
public record Flow(Set<Origin> own, Map<String, Flow> fields) {
  public static final Flow NONE = new Flow(Set.of(), Map.of());

  public Flow {
    own = Set.copyOf(own);
    fields = Map.copyOf(fields);
  }

  public static Flow of(Origin origin) {
    return new Flow(Set.of(origin), Map.of());
  }

  /** A value that is computed from all of these. */
  public static Flow mixing(Collection<Flow> inputs) {
    Set<Origin> origins = new HashSet<>();
    inputs.forEach(input -> origins.addAll(input.origins()));
    return new Flow(origins, Map.of());
  }

  /** All that reaches any part of the value. */
  public Set<Origin> origins() {
    return fields.isEmpty() ? own : union(own, mixing(fields.values()).own);
  }

  /** One field of the value. If the fields are not told apart, each has all origins. */
  public Flow field(String name) {
    Flow field = fields.get(name);
    return field == null ? flat() : field.chosenBy(own);
  }

  /** The same struct, as if nothing had gone into choosing it. */
  public Flow unconditional() {
    return fields.isEmpty() ? this : new Flow(Set.of(), fields);
  }

  /** A value that is either this one or the other. */
  public Flow or(Flow other) {
    if (fields.isEmpty() && other.fields.isEmpty()) {
      return new Flow(union(own, other.own), Map.of());
    } else if (other.fields.isEmpty()) {
      return withFields(field -> field.or(other));
    } else if (fields.isEmpty()) {
      return other.or(this);
    } else if (!fields.keySet().equals(other.fields.keySet())) {
      return flat().or(other.flat());
    }
    Map<String, Flow> both = new HashMap<>(fields);
    other.fields.forEach((name, field) -> both.merge(name, field, Flow::or));
    return new Flow(union(own, other.own), both);
  }

  /** The flow with each origin replaced by what that in turn holds. */
  public Flow through(Function<Origin, Flow> held) {
    Set<Origin> replaced = mixing(own.stream().map(held).toList()).own;
    return new Flow(replaced, withFields(field -> field.through(held)).fields);
  }

  Flow chosenBy(Set<Origin> conditions) {
    return new Flow(union(own, conditions), fields);
  }

  Flow flat() {
    return new Flow(origins(), Map.of());
  }

  Flow withFields(UnaryOperator<Flow> change) {
    Map<String, Flow> changed = new HashMap<>(fields);
    changed.replaceAll((name, field) -> change.apply(field));
    return new Flow(own, changed);
  }

  private static Set<Origin> union(Set<Origin> one, Set<Origin> other) {
    Set<Origin> both = new HashSet<>(one);
    both.addAll(other);
    return both;
  }
}
