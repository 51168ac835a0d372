package dev.tarn.engine.copy;

import dev.tarn.common.Cancellation;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Resources;
import dev.tarn.engine.locations.Locations;
import dev.tarn.files.Globs;
import dev.tarn.table.storage.ObjectUrl;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A folder or bucket in which files arrive, as one user may see it. It holds the rights with which
 * it was opened.
 */
public final class Inbox implements AutoCloseable {
  /**
   * The most names that one listing looks at. It is also the most that S3 gives for one request.
   */
  public static final int PAGE = 1000;

  /** How programs end the name of a file that they will rename once it is whole. */
  private static final List<String> DRAFT_ENDINGS =
      List.of(".tmp", ".part", ".partial", ".filepart", ".crdownload", "._COPYING_", "/_SUCCESS");

  private static final String DRAFT_FOLDER = "/_temporary/";

  private final ServerPaths paths;
  private final Arrivals arrivals;
  private final Predicate<String> matches;
  private final Cancellation cancellation;

  /**
   * A file as it is now.
   *
   * @param version changes when the file does
   */
  public record File(String name, long bytes, String version) {}

  /**
   * The matches among some names, in their order.
   *
   * @param next what to list after for more; absent at the end
   */
  public record Page(List<File> files, Optional<String> next) {}

  Inbox(ServerPaths paths, String pattern, Cancellation cancellation) {
    this.paths = paths;
    this.arrivals = paths.toWatch(pattern);
    this.matches = matching(arrivals.pattern());
    this.cancellation = cancellation;
  }

  /** Throws unless the user may COPY from the pattern. {@code rights} reads their rights anew. */
  public static Inbox open(
      Resources lake, Supplier<Rights> rights, String pattern, Cancellation cancellation) {
    Rights now = rights.get();
    return new Inbox(
        new ServerPaths(
            lake, now, privilege -> Locations.giving(now, rights, privilege), cancellation),
        pattern,
        cancellation);
  }

  /** Which names a pattern takes. A file has only one of them, so that none is taken twice. */
  public static Predicate<String> matching(String pattern) {
    Optional<ObjectUrl> url = ObjectUrl.parse(pattern);
    String root = url.map(object -> object.withKey("") + "/").orElse("/");
    Predicate<String> fits = Globs.keysOf(pattern.substring(root.length()));
    return name ->
        name.startsWith(root)
            && !isDraft(name, pattern)
            && fits.test(name.substring(root.length()))
            && (url.isPresent() || Globs.pathOf(name).normalize().toString().equals(name));
  }

  private static boolean isDraft(String name, String pattern) {
    return DRAFT_ENDINGS.stream()
            .anyMatch(ending -> name.endsWith(ending) && !pattern.endsWith(ending))
        || (name.contains(DRAFT_FOLDER) && !pattern.contains(DRAFT_FOLDER));
  }

  String pattern() {
    return arrivals.pattern();
  }

  public Page list(Optional<String> after) {
    cancellation.check();
    return arrivals.list(after);
  }

  /** Absent if it is missing, or does not match. Any thread may call this. */
  public Optional<File> find(String name) {
    return matches.test(name) ? arrivals.find(name) : Optional.empty();
  }

  /** Copies a file that was found. Any thread may call this. */
  public void copy(String name, Path to) {
    arrivals.open(name).download(to, cancellation);
  }

  @Override
  public void close() {
    paths.close();
  }
}
