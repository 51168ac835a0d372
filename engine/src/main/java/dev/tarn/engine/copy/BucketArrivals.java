package dev.tarn.engine.copy;

import dev.tarn.files.Globs;
import dev.tarn.table.storage.ObjectUrl;
import dev.tarn.table.storage.Store;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The objects that match a pattern. */
record BucketArrivals(ObjectUrl url, Supplier<Store> store, Function<ObjectUrl, ServerFile> opener)
    implements Arrivals {
  @Override
  public String pattern() {
    return url.toString();
  }

  @Override
  public Inbox.Page list(Optional<String> after) {
    String start = Globs.fixedStart(url.key());
    String rest = url.key().substring(start.length());
    Store.Page page =
        store
            .get()
            .listAfter(
                url.withKey(start).toString(),
                rest.contains("/") || rest.contains("**"),
                after,
                Inbox.PAGE);
    Predicate<String> matches = Inbox.matching(pattern());
    return new Inbox.Page(
        page.files().stream()
            .filter(object -> matches.test(object.location()))
            .map(this::fileOf)
            .toList(),
        page.next());
  }

  @Override
  public Optional<Inbox.File> find(String name) {
    return isPlain(name)
        ? store.get().find(name).map(this::fileOf)
        : Optional.of(Arrivals.unopenable(name));
  }

  @Override
  public ServerFile open(String name) {
    return opener.apply(ObjectUrl.parse(name).orElseThrow());
  }

  private static boolean isPlain(String name) {
    return ObjectUrl.parse(name).orElseThrow().isPlain();
  }

  private Inbox.File fileOf(Store.Listed object) {
    if (!isPlain(object.location())) {
      return Arrivals.unopenable(object.location());
    }
    // Azure tells an object's time only in a listing.
    Optional<Instant> modified = object.modified().filter(unused -> !url.scheme().equals("abfss"));
    String stamp =
        object
            .tag()
            .map(tag -> tag.replace("\"", ""))
            .or(() -> modified.map(Instant::toString))
            .orElse("");
    return new Inbox.File(object.location(), object.bytes(), object.bytes() + " " + stamp);
  }
}
