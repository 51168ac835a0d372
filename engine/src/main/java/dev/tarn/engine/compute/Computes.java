package dev.tarn.engine.compute;

import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.compute.Compute;
import dev.tarn.catalog.compute.Placements;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineId;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds computes, and puts pipelines on them. */
public final class Computes {
  private Computes() {}

  public static Compute require(Rules rules, String name) {
    return rules
        .find(Compute.BOOK, name)
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.UNDEFINED_OBJECT, "compute \"%s\" does not exist", name));
  }

  /** Throws unless it exists, and the user may send it work. */
  public static Compute usable(Context context, String name) {
    Compute compute = require(context.rules(), name);
    if (!context.rights().holds(Privilege.USAGE, compute.securable())) {
      throw Rights.denied("compute", name).withDetail("This needs USAGE.");
    }
    return compute;
  }

  /** Where a pipeline whose SQL is Spark's runs. */
  public static Compute of(Context context, PipelineId pipeline) {
    return usable(
        context,
        context
            .rules()
            .find(Placements.BOOK, pipeline)
            .orElseThrow(
                () ->
                    new TarnException(
                        ErrorCode.CANCELED, "the pipeline has been altered or dropped")));
  }

  /** Without a name, it runs on the lake's own nodes. */
  public static void place(Context context, PipelineId pipeline, Optional<String> name) {
    Rules rules = context.rules();
    Rules placed =
        Placements.set(rules, pipeline, name.map(given -> usable(context, given).name()));
    if (!placed.equals(rules)) {
      context.change(placed);
    }
  }

  /** Moves a pipeline from one compute to another. */
  public static void move(Context context, Pipeline pipeline, String name) {
    if (context.rules().find(Placements.BOOK, pipeline.id()).isEmpty()) {
      throw new TarnException(
              ErrorCode.WRONG_STATE,
              "the %s is written in Tarn's SQL, and a compute runs Spark's",
              pipeline.kind().noun())
          .withHint("Define it again with CREATE OR REPLACE and COMPUTE.");
    }
    place(context, pipeline.id(), Optional.of(name));
  }

  /** Those that a listing may show, by name. */
  public static Stream<Compute> knownTo(Rights rights) {
    return rights.rules().all(Compute.BOOK).values().stream()
        .filter(compute -> rights.hasAnything(compute.securable()))
        .sorted(Comparator.comparing(Compute::name));
  }

  static List<Pipeline> pipelinesOn(Rules rules, String name) {
    return rules.all(Placements.BOOK).entrySet().stream()
        .filter(placement -> placement.getValue().equals(name))
        .flatMap(placement -> rules.find(Pipeline.BOOK, placement.getKey()).stream())
        .sorted(Comparator.comparing(Pipeline::name))
        .toList();
  }
}
