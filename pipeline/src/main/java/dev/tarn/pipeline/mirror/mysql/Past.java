package dev.tarn.pipeline.mirror.mysql;

import dev.tarn.pipeline.mirror.source.Position;
import java.util.Optional;

/**
 * What a mirror knows of a table that it is about to copy.
 *
 * @param followedTo up to where the log has been applied to its shape
 * @param asked whether a statement asked for this copy, as RESYNC does
 */
public record Past(Optional<Position> followedTo, boolean asked) {}
