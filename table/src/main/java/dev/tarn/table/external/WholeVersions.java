package dev.tarn.table.external;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.retention.Reading;
import dev.tarn.common.Cancellation;
import dev.tarn.table.Job;
import dev.tarn.table.Rewriter;
import dev.tarn.table.Warehouse;
import dev.tarn.table.upkeep.LoadFlush;
import java.util.Optional;

/** Finds or makes the metadata file that has all rows of a table, since no engine reads a tail. */
public final class WholeVersions {
  private final Warehouse warehouse;

  /** Loads of one version wait for each other. Among nodes, the catalog keeps the first file. */
  private final Cache<Entry, Object> materializing =
      Caffeine.newBuilder().executor(Runnable::run).weakValues().build();

  /** A version of a table, and the metadata file that has all its rows. */
  public record Whole(Entry entry, String location) {
    static Whole of(Entry entry) {
      return new Whole(entry, entry.version());
    }
  }

  public WholeVersions(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  /**
   * Flushes a branch's table or materializes a tag's, if it has a tail.
   *
   * @param table as the ref had it. On a branch, the result may be later, or absent after a drop.
   * @param reading began before the ref was looked up
   */
  public Optional<Whole> of(Ref ref, Entry table, String user, Reading reading) {
    if (table.tail().isEmpty()) {
      return Optional.of(Whole.of(table));
    } else if (ref.isTag()) {
      return Optional.of(new Whole(table, materialized(table)));
    }
    return new LoadFlush(warehouse)
        .whole(ref.branch().orElseThrow(), table.id(), user, reading)
        .map(Whole::of);
  }

  private String materialized(Entry table) {
    String purpose = "tail " + table.tail().after() + " " + table.tail().last();
    synchronized (materializing.get(table, unused -> new Object())) {
      return warehouse
          .catalog()
          .derivatives()
          .find(table, purpose)
          .orElseGet(() -> materialize(table, purpose));
    }
  }

  private String materialize(Entry table, String purpose) {
    Rewriter.Materialized made =
        warehouse.rewriter().materialize(warehouse.table(table), Job.of("", new Cancellation()));
    if (made.location().equals(table.version())) {
      // The tail's changes undo each other.
      return made.location();
    }
    String standing =
        warehouse
            .newFiles()
            .derive(table, purpose, made.location(), made.documents(), made.files());
    if (!standing.equals(made.location())) {
      warehouse.storage().discardAll(made.files());
    }
    return standing;
  }
}
