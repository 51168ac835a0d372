package dev.tarn.cli;

import dev.tarn.engine.Lake;
import dev.tarn.pipeline.Pipelines;
import dev.tarn.pipeline.run.PipelineService;
import dev.tarn.pipeline.run.ServiceOptions;
import java.time.Duration;
import picocli.CommandLine.Option;

/** The flags that say how a server runs pipelines. */
final class PipelineFlags {

  @Option(
      names = "--pipeline-threads",
      paramLabel = "N",
      converter = WholeNumbers.Threads.class,
      description = "How many tasks may run at once, and as many pipes and refreshes. Default: 4")
  int threads = ServiceOptions.DEFAULT.threads();

  @Option(
      names = "--takeover-seconds",
      paramLabel = "N",
      converter = WholeNumbers.Seconds.class,
      description =
          "How long after this node falls silent another takes over its pipelines. Default: 10")
  int takeover = (int) ServiceOptions.DEFAULT.term().toSeconds();

  /** Runs {@code serving} with pipelines in the background. */
  void beside(Lake lake, Runnable serving) {
    try (PipelineService unused =
        Pipelines.start(lake, new ServiceOptions(threads, Duration.ofSeconds(takeover)))) {
      serving.run();
    }
  }
}
