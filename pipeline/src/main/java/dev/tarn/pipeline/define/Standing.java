package dev.tarn.pipeline.define;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineId;
import dev.tarn.catalog.pipeline.Setback;
import dev.tarn.common.SqlType;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.grants.GrantListing;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.pipeline.run.PipelineService;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * How a pipeline is doing, as system relations show it.
 *
 * @param node where it runs
 */
public record Standing(
    Pipeline pipeline, String owner, Optional<String> node, Optional<Setback> setback) {

  public static Stream<Standing> of(Context context, List<Pipeline> pipelines) {
    Catalog catalog = context.lake().catalog();
    Map<PipelineId, String> nodes = PipelineService.nodes(catalog);
    Map<PipelineId, Setback> setbacks = catalog.pipelines().setbacks();
    return pipelines.stream()
        .map(
            pipeline ->
                new Standing(
                    pipeline,
                    GrantListing.nameOf(
                        context.rules(), context.rules().acl(pipeline.securable()).owner()),
                    Optional.ofNullable(nodes.get(pipeline.id())),
                    Optional.ofNullable(setbacks.get(pipeline.id()))));
  }

  /**
   * {@code suspended}, {@code stopped}, {@code retrying}, {@code waiting} for a node, or {@code
   * running}.
   */
  public String state() {
    if (pipeline.suspended()) {
      return "suspended";
    }
    return setback
        .map(known -> known.retryAt().isPresent() ? "retrying" : "stopped")
        .orElse(node.isPresent() ? "running" : "waiting");
  }

  /**
   * Adds the columns {@code owner}, {@code node}, {@code error}, {@code retry_at} and {@code
   * created_at}.
   */
  public static <O, R> Declaration<O, R> columns(
      Declaration<O, R> relation, Function<R, Standing> standing) {
    return relation
        .column("owner", SqlType.Simple.TEXT, standing.andThen(Standing::owner))
        .column("node", SqlType.Simple.TEXT, standing.andThen(Standing::node))
        .column(
            "error",
            SqlType.Simple.TEXT,
            standing.andThen(known -> known.setback().map(Setback::text)))
        .column(
            "retry_at",
            SqlType.Simple.TIMESTAMPTZ,
            standing.andThen(known -> known.setback().flatMap(Setback::retryAt)))
        .column(
            "created_at",
            SqlType.Simple.TIMESTAMPTZ,
            standing.andThen(known -> known.pipeline().createdAt()));
  }
}
