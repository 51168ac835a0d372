package dev.tarn.engine.sources;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineId;
import dev.tarn.catalog.sources.Secret;
import dev.tarn.catalog.sources.SourceCatalog;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.keys.Keys;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds catalogs and secrets. */
public final class Sources {
  private Sources() {}

  /**
   * How to reach a catalog, for a user with USAGE on it. Ask again before each new connection,
   * since its password or the grant may have changed.
   */
  public static Source open(Context context, String name) {
    SourceCatalog catalog = require(context.rules(), name);
    if (!context.rights().holds(Privilege.USAGE, catalog.securable())) {
      throw Rights.denied("catalog", name).withDetail("This needs USAGE.");
    }
    return opened(context, catalog);
  }

  /** Keeps the catalog from being dropped or renamed for as long as the pipeline exists. */
  public static void use(Context context, String name, PipelineId pipeline) {
    Rules rules = context.rules();
    SourceCatalog catalog = require(rules, name);
    Set<PipelineId> pipelines =
        Stream.concat(pipelinesOf(rules, catalog).stream().map(Pipeline::id), Stream.of(pipeline))
            .collect(toSet());
    context.change(
        rules.with(
            SourceCatalog.BOOK,
            name,
            Optional.of(new SourceCatalog(name, catalog.kind(), catalog.options(), pipelines))));
  }

  public static SourceCatalog require(Rules rules, String name) {
    return rules.find(SourceCatalog.BOOK, name).orElseThrow(() -> Noun.CATALOG.missing(name));
  }

  /** Those that a listing may show, by name. */
  public static List<SourceCatalog> knownTo(Rights rights) {
    Collection<SourceCatalog> all = rights.rules().all(SourceCatalog.BOOK).values();
    rights.rules().fetch(all.stream().map(SourceCatalog::securable));
    return all.stream()
        .filter(catalog -> rights.hasAnything(catalog.securable()))
        .sorted(Comparator.comparing(SourceCatalog::name))
        .toList();
  }

  /** The pipelines that read it. */
  public static List<Pipeline> pipelinesOf(Rules rules, SourceCatalog catalog) {
    return catalog.pipelines().stream()
        .flatMap(id -> rules.find(Pipeline.BOOK, id).stream())
        .sorted(Comparator.comparing(Pipeline::name))
        .toList();
  }

  /** The names of the catalogs that refer to a secret, in order. */
  public static List<String> catalogsOf(Rules rules, Secret secret) {
    return rules.all(SourceCatalog.BOOK).values().stream()
        .filter(catalog -> catalog.secrets().contains(secret.name()))
        .map(SourceCatalog::name)
        .sorted()
        .toList();
  }

  static Secret requireSecret(Rules rules, String name) {
    return rules.find(Secret.BOOK, name).orElseThrow(() -> Noun.SECRET.missing(name));
  }

  /** Opens what is sealed, and checks every option. */
  static Source opened(Context context, SourceCatalog catalog) {
    Keys keys = context.lake().keys();
    Map<String, String> options = new HashMap<>();
    catalog
        .options()
        .forEach(
            (option, value) ->
                options.put(
                    option,
                    switch (value.form()) {
                      case PLAIN -> value.text();
                      case SEALED -> keys.open(value.text());
                      case SECRET ->
                          keys.open(requireSecret(context.rules(), value.text()).sealed());
                    }));
    return new Source(catalog.name(), catalog.kind(), SourceOptions.of(catalog.kind(), options));
  }
}
