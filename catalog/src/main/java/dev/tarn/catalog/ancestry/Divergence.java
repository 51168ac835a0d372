package dev.tarn.catalog.ancestry;

import java.util.List;

/**
 * How a source and a target differ in their ancestors.
 *
 * @param bases the commits that both reach, and that no other such commit reaches; newest first
 * @param ahead what only the source reaches
 * @param behind what only the target reaches
 */
public record Divergence(List<Point> bases, List<Stretch> ahead, List<Stretch> behind) {}
