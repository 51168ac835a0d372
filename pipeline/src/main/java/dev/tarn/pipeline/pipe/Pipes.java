package dev.tarn.pipeline.pipe;

import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.engine.Lake;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.system.SystemCatalog;
import dev.tarn.pipeline.run.Assignment;
import dev.tarn.pipeline.run.Feature;
import dev.tarn.pipeline.run.Worker;
import java.util.List;

/** Pipes, which load each file that arrives in a folder or bucket exactly once. */
public record Pipes(Lake lake) implements Feature {
  @Override
  public Pipeline.Kind kind() {
    return Pipeline.Kind.PIPE;
  }

  @Override
  public void install(Commands commands, SystemCatalog system) {
    PipeCommands.register(commands);
    system.add(PipeRelations::all, List::of);
  }

  @Override
  public Worker worker(Assignment assignment) {
    return new PipeWorker(assignment);
  }
}
