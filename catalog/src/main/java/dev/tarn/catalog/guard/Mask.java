package dev.tarn.catalog.guard;

import dev.tarn.catalog.access.RoleId;
import java.util.Optional;
import java.util.Set;

/**
 * What users see in place of a column's values.
 *
 * @param spot absent for a label's mask
 * @param expression as the engine encodes it
 */
public record Mask(String name, Optional<Spot> spot, Set<RoleId> except, String expression) {
  public Mask {
    except = Set.copyOf(except);
  }

  public Mask named(String newName) {
    return new Mask(newName, spot, except, expression);
  }

  public Mask excepting(Set<RoleId> others) {
    return new Mask(name, spot, others, expression);
  }
}
