package dev.tarn.table.tail;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.TailRef;
import dev.tarn.catalog.Tails;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;

/** The tails that were read last. A longer one costs only the pieces that it has more. */
public final class TailCache {
  /** What Java needs for a row, beside its text. */
  private static final int ROW_BYTES = 200;

  private final Tails tails;
  private final Cache<Key, Weighed> cache =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(Runtime.getRuntime().maxMemory() / 16)
          .<Key, Weighed>weigher((key, value) -> value.bytes())
          .build();

  /** After a purge the same commits have other pieces, and the table has another metadata file. */
  private record Key(long epoch, ObjectId table, String version, long after, long last) {}

  private record Weighed(Tail tail, int bytes) {}

  public TailCache(Tails tails) {
    this.tails = tails;
  }

  public Tail of(Entry entry, TailRef ref) {
    ObjectId table = entry.id();
    if (ref.isEmpty()) {
      return Tail.EMPTY;
    }
    long epoch = tails.epoch();
    LongFunction<Key> key = last -> new Key(epoch, table, entry.version(), ref.after(), last);
    // The walk ends at the first tail that is found, and that one is held here against eviction.
    Map<Key, Tail> found = new HashMap<>();
    List<Tails.Piece> more =
        tails.chain(
            table,
            ref.after(),
            ref.last(),
            last -> {
              Weighed known = cache.getIfPresent(key.apply(last));
              if (known != null) {
                found.put(key.apply(last), known.tail());
              }
              return known != null;
            });
    Tail shorter = found.values().stream().findAny().orElse(Tail.EMPTY);
    if (more.isEmpty()) {
      return shorter;
    }
    Tail tail = shorter.followedBy(more);
    cache.put(
        key.apply(ref.last()),
        new Weighed(tail, (int) Math.min(Integer.MAX_VALUE, ref.bytes() + ref.rows() * ROW_BYTES)));
    return tail;
  }
}
