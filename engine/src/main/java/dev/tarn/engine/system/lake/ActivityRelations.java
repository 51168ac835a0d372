package dev.tarn.engine.system.lake;

import dev.tarn.engine.system.declare.Declaration;
import java.util.List;

/** What is being done in the lake, and what was. */
public final class ActivityRelations {
  private ActivityRelations() {}

  public static List<Declaration<?, ?>> all() {
    return List.of();
  }
}
