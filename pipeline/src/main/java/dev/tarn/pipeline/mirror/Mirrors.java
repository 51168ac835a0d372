package dev.tarn.pipeline.mirror;

import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.engine.Lake;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.system.SystemCatalog;
import dev.tarn.pipeline.run.Assignment;
import dev.tarn.pipeline.run.Feature;
import dev.tarn.pipeline.run.Worker;
import java.util.List;

/** Mirrors, which keep tables of the lake equal to those of another database. */
public record Mirrors(Lake lake) implements Feature {
  @Override
  public Pipeline.Kind kind() {
    return Pipeline.Kind.MIRROR;
  }

  @Override
  public Threads threads() {
    return Threads.OWN;
  }

  @Override
  public void install(Commands commands, SystemCatalog system) {
    MirrorCommands.register(commands);
    system.add(MirrorRelations::all, List::of);
  }

  @Override
  public Worker worker(Assignment assignment) {
    return new MirrorWorker(assignment);
  }
}
