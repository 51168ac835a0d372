package dev.tarn.pipeline.mirror.postgres;

import dev.tarn.pipeline.mirror.source.MirrorName;
import dev.tarn.pipeline.mirror.source.Position;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Watches for what the log does not deliver: DDL that no change follows, and the traffic of other
 * tables, past which the slot must move. It then writes a marker into the log, whose arrival proves
 * that everything before has been read. A source at rest is not written to.
 */
final class Lookout {
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  /** More than the server writes by itself in answer to a marker. */
  private static final long WORTH_PASSING = 16 << 10;

  /** A slot lets go of log only at a confirmation after the server's next note of who is active. */
  private static final Duration BETWEEN_NOTES = Duration.ofSeconds(16);

  private static final long WORTH_FREEING = 16 << 20;

  /** A large catalog is read less often, so that this takes one part in so many of the time. */
  private static final int REST = 10;

  private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(10);

  /** With the tables as they were just before it was written. */
  private record Marker(String content, Map<Long, Relation> seen) {}

  private final Link link;
  private final Slot slot;
  private final String name;
  private final Relations relations;
  private final Map<Long, FollowedTable> tables;
  private final LongSupplier wanted;
  private @Nullable Marker pending;
  private long due = System.nanoTime();
  private long lastMarked = due;
  private long endAtLastLook;
  private boolean hasMarked;

  /** {@code wanted} gives a place that the feed must reach, even if the source is at rest. */
  Lookout(Link link, MirrorName mirror, Map<Long, FollowedTable> tables, LongSupplier wanted) {
    this.link = link;
    this.tables = tables;
    this.wanted = wanted;
    name = mirror.unique();
    slot = new Slot(link, mirror);
    relations = new Relations(link, name);
  }

  /** Also fails if the server is going down, which waits for the feed to disconnect. */
  void lookIfDue(Position delivered) {
    long start = System.nanoTime();
    if (start - due < 0) {
      return;
    }
    Slot.State state = slot.requireAllAfter(delivered);
    boolean behind =
        !hasMarked || wanted.getAsLong() > delivered.order() || holdsLog(state, delivered, start);
    if (behind || state.end() != endAtLastLook) {
      Map<Long, Relation> seen = relations.now(tables.keySet());
      withdrawUnfit(seen);
      if (pending == null) {
        endAtLastLook = state.end();
        boolean news = false;
        for (Map.Entry<Long, FollowedTable> table : tables.entrySet()) {
          news |= table.getValue().looked(Optional.ofNullable(seen.get(table.getKey())));
        }
        if (behind || news) {
          mark(seen);
        }
      }
    }
    long end = System.nanoTime();
    due =
        end
            + Math.max(
                INTERVAL.toNanos(), Math.min(REST * (end - start), LONGEST_INTERVAL.toNanos()));
  }

  private boolean holdsLog(Slot.State state, Position delivered, long now) {
    return state.end() - delivered.order() > WORTH_PASSING
        || (state.end() - state.needed() > WORTH_FREEING
            && now - lastMarked > BETWEEN_NOTES.toNanos());
  }

  /** The source refuses to update a published table that has lost its key. */
  private void withdrawUnfit(Map<Long, Relation> seen) {
    for (Relation table : seen.values()) {
      if (!table.canBeFollowed()) {
        new Publication(link, name).removeIf(oid -> oid == table.oid());
        throw Fitness.shapeFault(table, false).orElseThrow();
      }
    }
  }

  private void mark(Map<Long, Relation> seen) {
    Marker marker = new Marker(UUID.randomUUID().toString(), seen);
    link.list(
        "SELECT pg_logical_emit_message(true, ?::text, ?::text)",
        row -> true,
        name,
        marker.content());
    pending = marker;
    lastMarked = System.nanoTime();
    hasMarked = true;
  }

  /** The tables as they were when the message was written, if it is the marker that is awaited. */
  Optional<Map<Long, Relation>> arrived(String prefix, String content) {
    Marker marker = pending;
    if (marker == null || !prefix.equals(name) || !content.equals(marker.content())) {
      return Optional.empty();
    }
    pending = null;
    return Optional.of(marker.seen());
  }
}
