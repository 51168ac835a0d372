package dev.tarn.pipeline.mirror.source;

/**
 * A table that a feed is to deliver.
 *
 * @param table its shape at {@code held}
 * @param held the lake holds it as of here, which is not before the feed's start. The mirror drops
 *     whatever transactions up to here do to it, new shapes included, so the feed may leave them
 *     out. The first that it takes is read with this shape, unless it begins with another.
 */
public record Followed(SourceTable table, Position held) {}
