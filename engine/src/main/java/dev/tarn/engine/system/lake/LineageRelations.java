package dev.tarn.engine.system.lake;

import dev.tarn.engine.system.declare.Declaration;
import java.util.List;

/** Where the columns of tables came from. */
public final class LineageRelations {
  private LineageRelations() {}

  public static List<Declaration<?, ?>> all() {
    return List.of();
  }
}
