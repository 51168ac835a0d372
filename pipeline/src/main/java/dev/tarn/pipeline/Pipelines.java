package dev.tarn.pipeline;

import dev.tarn.engine.Extension;
import dev.tarn.engine.Lake;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.system.SystemCatalog;
import dev.tarn.pipeline.dynamic.DynamicTables;
import dev.tarn.pipeline.mirror.Mirrors;
import dev.tarn.pipeline.pipe.Pipes;
import dev.tarn.pipeline.run.Feature;
import dev.tarn.pipeline.run.PipelineService;
import dev.tarn.pipeline.run.ServiceOptions;
import dev.tarn.pipeline.stream.Streams;
import dev.tarn.pipeline.task.Tasks;
import java.util.List;

/** Gives a lake the statements and system relations of pipelines, and runs them on a node. */
public final class Pipelines implements Extension {

  @Override
  public void install(Lake lake, Commands commands, SystemCatalog system) {
    for (Feature feature : features(lake)) {
      feature.install(commands, system);
    }
  }

  /** Starts to take on the lake's pipelines. The service must be closed before the lake is. */
  public static PipelineService start(Lake lake, ServiceOptions options) {
    return PipelineService.start(lake, features(lake), options);
  }

  private static List<Feature> features(Lake lake) {
    return List.of(
        new Mirrors(lake),
        new Pipes(lake),
        new Streams(lake),
        new Tasks(lake),
        new DynamicTables(lake));
  }
}
