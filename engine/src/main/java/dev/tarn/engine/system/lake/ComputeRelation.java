package dev.tarn.engine.system.lake;

import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.engine.system.inventory.SchemaName.SYS;

import dev.tarn.catalog.compute.Compute;
import dev.tarn.engine.compute.ComputeOptions;
import dev.tarn.engine.compute.Computes;
import dev.tarn.engine.system.declare.CatalogTypes;
import dev.tarn.engine.system.declare.Declaration;
import java.util.List;

/** {@code sys.computes}. */
public final class ComputeRelation {
  private ComputeRelation() {}

  public static List<Declaration<?, ?>> all() {
    return List.of(
        Declaration.of(SYS, "computes", 15320, lake -> Computes.knownTo(lake.rights()))
            .column("name", TEXT, Compute::name)
            .column("kind", TEXT, compute -> "spark")
            .column("url", TEXT, compute -> new ComputeOptions(compute.options()).url())
            .column(
                "catalog_url", TEXT, compute -> new ComputeOptions(compute.options()).catalogUrl())
            .column(
                "options",
                CatalogTypes.TEXTS,
                compute -> new ComputeOptions(compute.options()).sealedNames()));
  }
}
