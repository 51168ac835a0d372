/**
 * What a mirror needs of a database, whatever its kind. A kind of source implements {@link
 * dev.tarn.pipeline.mirror.source.Source}, and is registered in {@code MirrorSources}.
 */
@NullMarked
package dev.tarn.pipeline.mirror.source;

import org.jspecify.annotations.NullMarked;
