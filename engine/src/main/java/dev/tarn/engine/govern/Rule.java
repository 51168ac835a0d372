package dev.tarn.engine.govern;

import java.util.List;
import java.util.Optional;

/**
 * An expression of a policy or a mask, as it applies to one table.
 *
 * @param kind {@code policy} or {@code mask}
 * @param label present if it reaches the table through a label
 * @param value the path of the masked or labelled field
 */
public record Rule(
    String kind,
    String name,
    Optional<String> label,
    String encoded,
    Optional<List<String>> value) {
  public RuleText text() {
    return RuleText.decode(encoded);
  }

  /** Such as {@code mask "m" on label "pii"}. */
  public String title() {
    return kind + " \"" + name + "\"" + label.map(text -> " on label \"" + text + "\"").orElse("");
  }
}
