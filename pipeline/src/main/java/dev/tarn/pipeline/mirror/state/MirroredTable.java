package dev.tarn.pipeline.mirror.state;

import dev.tarn.catalog.ObjectId;
import dev.tarn.pipeline.mirror.source.Position;
import dev.tarn.pipeline.mirror.source.SourceTable;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One table of a mirror.
 *
 * @param table the id of the lake's table
 * @param history the id of its history
 * @param listedAs the name under which a statement asked for it. Whichever table of the source has
 *     that name is the one to follow.
 * @param reason why it is to be copied
 * @param mayRetype whether the next copy may give a column a type that does not widen its own
 * @param filled whether a copy has ever become visible
 * @param mapping that of the tables on main
 */
public record MirroredTable(
    long table,
    Optional<Long> history,
    Optional<SourceName> listedAs,
    Phase phase,
    Optional<String> reason,
    boolean mayRetype,
    boolean filled,
    Mapping mapping,
    Optional<Copy> copy) {
  /** The names of the constants are stored. */
  public enum Phase {
    COPYING,
    /** Its copy waits for the feed to bring all tables to one position. */
    COPIED,
    STREAMING,
    /** The source no longer has it. */
    DROPPED
  }

  /** A finished copy, which is the table's version on a branch. */
  public record Copy(String branch, Position held, Mapping mapping) {}

  public static MirroredTable joining(
      ObjectId table, Optional<ObjectId> history, Optional<SourceName> listedAs, Mapping mapping) {
    return new MirroredTable(
        table.value(),
        history.map(ObjectId::value),
        listedAs,
        Phase.COPYING,
        Optional.of("it is new to the mirror"),
        true,
        false,
        mapping,
        Optional.empty());
  }

  public ObjectId id() {
    return new ObjectId(table);
  }

  public Optional<ObjectId> historyId() {
    return history.map(ObjectId::new);
  }

  public Stream<ObjectId> ids() {
    return Stream.concat(Stream.of(id()), historyId().stream());
  }

  /** The mapping with which changes are read. */
  public Mapping latest() {
    return copy.map(Copy::mapping).orElse(mapping);
  }

  public SourceTable shape() {
    return latest().shape();
  }

  /** Whether it waits for a copy to become visible. */
  public boolean isLacking() {
    return phase == Phase.COPYING || phase == Phase.COPIED;
  }

  public SourceName wanted() {
    return listedAs.orElseGet(() -> SourceName.of(shape()));
  }

  public MirroredTable toCopy(String why, boolean retyping) {
    return new MirroredTable(
        table,
        history,
        listedAs,
        Phase.COPYING,
        Optional.of(why),
        mayRetype || retyping,
        filled,
        mapping,
        Optional.empty());
  }

  public MirroredTable copied(Copy finished) {
    return new MirroredTable(
        table,
        history,
        listedAs,
        Phase.COPIED,
        reason,
        mayRetype,
        filled,
        mapping,
        Optional.of(finished));
  }

  public MirroredTable streaming(Mapping present) {
    return new MirroredTable(
        table,
        history,
        listedAs,
        Phase.STREAMING,
        Optional.empty(),
        false,
        true,
        present,
        Optional.empty());
  }

  public MirroredTable dropped() {
    return new MirroredTable(
        table,
        history,
        listedAs,
        Phase.DROPPED,
        Optional.empty(),
        mayRetype,
        filled,
        mapping,
        Optional.empty());
  }

  public MirroredTable succeededBy(SourceTable other) {
    return new MirroredTable(
        table,
        history,
        listedAs,
        Phase.COPYING,
        reason.or(() -> Optional.of("another table of the source has taken its name")),
        mayRetype,
        filled,
        mapping.succeededBy(other),
        Optional.empty());
  }
}
