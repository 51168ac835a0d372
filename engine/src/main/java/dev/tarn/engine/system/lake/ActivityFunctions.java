package dev.tarn.engine.system.lake;

import dev.tarn.engine.system.declare.CatalogFunction;
import java.util.List;

/** The functions that tell of running statements, and stop them. */
public final class ActivityFunctions {
  private ActivityFunctions() {}

  public static List<CatalogFunction> all() {
    return List.of();
  }
}
