package dev.tarn.engine.openlineage;

import dev.tarn.catalog.lineage.LineageStore;
import dev.tarn.engine.Lake;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A commit of this process that has lineage.
 *
 * @param event makes its JSON, unless there is nothing to tell. That reads the catalog.
 */
public record Announcement(long commit, Supplier<Optional<String>> event) {
  public static final String DEFAULT_NAMESPACE = "tarn";

  /** Tells the listener of each, on the committing thread, until the result is run. */
  public static Runnable subscribe(Lake lake, String namespace, Consumer<Announcement> listener) {
    LineageStore store = lake.resources().catalog().lineage();
    CommitEvents events = new CommitEvents(lake.resources().warehouse(), namespace);
    Consumer<LineageStore.Committed> own =
        lineage ->
            listener.accept(new Announcement(lineage.commit().value(), () -> events.of(lineage)));
    store.listen(own);
    return () -> store.stopListening(own);
  }
}
