package dev.tarn.engine.system.lake;

import dev.tarn.engine.system.declare.Declaration;
import java.util.List;

/** The places for server-side files. */
public final class LocationRelations {
  private LocationRelations() {}

  public static List<Declaration<?, ?>> all() {
    return List.of();
  }
}
