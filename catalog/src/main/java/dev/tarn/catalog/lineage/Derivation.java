package dev.tarn.catalog.lineage;

import dev.tarn.catalog.ObjectId;
import java.util.Optional;
import java.util.Set;

/**
 * What one write took from where.
 *
 * @param generation tells apart the definitions that the target has had under its id
 * @param replaces whether the edges are all that the generation has
 * @param origin the kind of statement, or of report
 * @param job the name under which another engine reported it
 */
public record Derivation(
    ObjectId target,
    String generation,
    boolean replaces,
    String origin,
    Optional<String> job,
    Set<Edge> edges) {
  public Derivation {
    edges = Set.copyOf(edges);
  }
}
