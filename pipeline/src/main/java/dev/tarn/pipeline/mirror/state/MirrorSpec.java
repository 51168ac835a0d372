package dev.tarn.pipeline.mirror.state;

import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.pipeline.define.Specs;
import dev.tarn.pipeline.mirror.source.MirrorName;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * A mirror's definition. Its tables change as it runs, and so are in its {@link MirrorState}.
 *
 * @param token random, and part of the names of its slot and its branches
 * @param wholeSchema the source's schema whose tables all join
 * @param leftAlone the tables of that schema that have been dropped from the mirror
 * @param target the id of the schema of its tables
 * @param history the id of the schema of their histories
 */
public record MirrorSpec(
    String catalog,
    String token,
    Optional<String> wholeSchema,
    Set<String> leftAlone,
    long target,
    Optional<Long> history,
    Duration lag) {
  public static MirrorSpec of(Pipeline mirror) {
    return Specs.read(mirror.spec(), MirrorSpec.class);
  }

  public static MirrorName nameOf(Pipeline mirror) {
    return new MirrorName(mirror.name(), "tarn_" + of(mirror).token());
  }

  public MirrorSpec withLag(Duration other) {
    return new MirrorSpec(catalog, token, wholeSchema, leftAlone, target, history, other);
  }

  public MirrorSpec leavingAlone(String table) {
    Set<String> more = new TreeSet<>(leftAlone);
    more.add(table);
    return new MirrorSpec(catalog, token, wholeSchema, more, target, history, lag);
  }
}
