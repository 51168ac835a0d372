package dev.tarn.engine.copy;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.files.Globs;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** The files of the server that match a pattern, folder by folder in the order of their names. */
final class FolderArrivals implements Arrivals {
  private static final int MOST_REMEMBERED_NAMES = 1_000_000;

  /** The coarsest clock of a file system. A folder can change again so long without showing it. */
  private static final Duration TICK = Duration.ofSeconds(2);

  /**
   * What Java makes of the bytes of a name that are no text. No file can be opened by the result.
   */
  private static final char GARBLED = '\uFFFD';

  private final String pattern;
  private final Path base;
  private final boolean deep;
  private final Predicate<String> matches;
  private final Consumer<Path> guard;
  private final Function<Path, ServerFile> opener;

  /**
   * A file system lists in no order and from no mark, so a folder is read again only if it has
   * changed.
   */
  private final Cache<Path, Reading> readings =
      Caffeine.newBuilder()
          .maximumWeight(MOST_REMEMBERED_NAMES)
          .<Path, Reading>weigher((folder, reading) -> reading.names().size() + 10)
          .build();

  /**
   * The sorted names in a folder.
   *
   * @param since when the folder was first seen with this time, by {@link System#nanoTime}
   * @param sure whether they were read a tick after that
   */
  private record Reading(FileTime modified, long since, boolean sure, List<String> names) {}

  /** The guard meets each folder before it is looked into, and throws to end the search. */
  FolderArrivals(Path given, Consumer<Path> guard, Function<Path, ServerFile> opener) {
    Path whole = given.toAbsolutePath().normalize();
    String start = Globs.fixedStart(whole.toString());
    this.pattern = whole.toString();
    this.base = Path.of(start.substring(0, start.lastIndexOf('/') + 1));
    this.deep = base.relativize(whole).getNameCount() > 1 || pattern.contains("**");
    this.matches = Inbox.matching(pattern);
    this.guard = guard;
    this.opener = opener;
    guard.accept(base);
    guard.accept(whole);
    if (Files.isDirectory(whole)) {
      throw new TarnException(ErrorCode.WRONG_OBJECT_TYPE, "\"%s\" is a folder", given)
          .withHint("To load the files in it, write a pattern such as '%s'.", whole.resolve("*"));
    }
  }

  @Override
  public String pattern() {
    return pattern;
  }

  @Override
  public Inbox.Page list(Optional<String> after) {
    requireBase();
    Search search = new Search();
    boolean ended =
        search.through(
            base,
            after
                .map(name -> List.of(base.relativize(Path.of(name)).toString().split("/", -1)))
                .orElse(List.of()));
    return new Inbox.Page(
        search.found, ended ? Optional.empty() : Optional.of(search.last.toString()));
  }

  /** A disk that is not mounted must not pass for one that is empty. */
  private void requireBase() {
    if (!Files.isDirectory(base)) {
      throw new TarnException(ErrorCode.MISSING_FILE, "folder \"%s\" does not exist", base);
    }
  }

  /** One page's walk. */
  private final class Search {
    private final List<Inbox.File> found = new ArrayList<>();
    private Path last = base;
    private int looks;

    /** Goes on after a file, or at the start of a folder, and returns false if the page is full. */
    boolean through(Path folder, List<String> after) {
      List<String> names = namesIn(folder);
      int place = after.isEmpty() ? -1 : Collections.binarySearch(names, after.get(0));
      if (place >= 0 && !enter(folder.resolve(after.get(0)), after.subList(1, after.size()))) {
        return false;
      }
      for (String name : names.subList(place >= 0 ? place + 1 : -place - 1, names.size())) {
        if (looks++ == Inbox.PAGE) {
          return false;
        }
        Path entry = folder.resolve(name);
        last = entry;
        if (matches.test(entry.toString())) {
          look(entry).ifPresent(found::add);
        }
        if (!enter(entry, List.of())) {
          return false;
        }
      }
      return true;
    }

    private boolean enter(Path entry, List<String> after) {
      // At any depth, a link could lead in a circle.
      boolean isFolder =
          deep
              && (pattern.contains("**")
                  ? Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)
                  : Files.isDirectory(entry));
      if (!isFolder || !Globs.mayEnter(pattern, entry.toString())) {
        return true;
      }
      guard.accept(entry);
      return through(entry, after);
    }
  }

  private List<String> namesIn(Path folder) {
    try {
      FileTime modified = Files.getLastModifiedTime(folder);
      long now = System.nanoTime();
      Optional<Reading> known =
          Optional.ofNullable(readings.getIfPresent(folder))
              .filter(reading -> reading.modified().equals(modified));
      if (known.filter(Reading::sure).isPresent()) {
        return known.get().names();
      }
      long since = known.map(Reading::since).orElse(now);
      List<String> names = new ArrayList<>();
      try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
        entries.forEach(entry -> names.add(String.valueOf(entry.getFileName())));
      }
      Collections.sort(names);
      readings.put(folder, new Reading(modified, since, now - since > TICK.toNanos(), names));
      return names;
    } catch (NoSuchFileException | NotDirectoryException goneMeanwhile) {
      return List.of();
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not look into \"" + folder + "\"");
    }
  }

  @Override
  public Optional<Inbox.File> find(String name) {
    Optional<Inbox.File> found = look(Path.of(name));
    if (found.isEmpty()) {
      requireBase();
    }
    return found;
  }

  private Optional<Inbox.File> look(Path file) {
    try {
      BasicFileAttributes own =
          Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      if (own.isSymbolicLink() && !isAdmitted(file)) {
        return Optional.of(Arrivals.unopenable(file.toString()));
      }
      BasicFileAttributes facts =
          own.isSymbolicLink() ? Files.readAttributes(file, BasicFileAttributes.class) : own;
      return Optional.of(
              new Inbox.File(
                  file.toString(), facts.size(), facts.size() + " " + facts.lastModifiedTime()))
          .filter(unused -> facts.isRegularFile());
    } catch (NoSuchFileException missing) {
      return Optional.of(Arrivals.unopenable(file.toString()))
          .filter(garbled -> garbled.name().indexOf(GARBLED) >= 0);
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not reach \"" + file + "\"");
    }
  }

  private boolean isAdmitted(Path link) {
    try {
      guard.accept(link);
      return true;
    } catch (TarnException refusal) {
      return false;
    }
  }

  @Override
  public ServerFile open(String name) {
    if (name.indexOf(GARBLED) >= 0 && !Files.exists(Path.of(name))) {
      throw new TarnException(ErrorCode.INVALID_NAME, "the name of \"%s\" is not valid text", name)
          .withHint("Rename the file.");
    }
    return opener.apply(Path.of(name));
  }
}
