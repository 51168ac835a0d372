package dev.tarn.pipeline.dynamic;

import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.engine.Lake;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.system.SystemCatalog;
import dev.tarn.pipeline.run.Assignment;
import dev.tarn.pipeline.run.Feature;
import dev.tarn.pipeline.run.Worker;

public record DynamicTables(Lake lake) implements Feature {
  @Override
  public Pipeline.Kind kind() {
    return Pipeline.Kind.DYNAMIC_TABLE;
  }

  @Override
  public void install(Commands commands, SystemCatalog system) {}

  @Override
  public Worker worker(Assignment assignment) {
    throw new UnsupportedOperationException();
  }
}
