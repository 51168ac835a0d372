package dev.tarn.files;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.IntStream;

/** Finds the files that a path with {@code *}, {@code **}, {@code ?} or brackets stands for. */
public final class Globs {
  private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");

  /** What lies between two slashes of a pattern. */
  private record Segment(boolean anyDepth, Predicate<String> fits) {}

  private Globs() {}

  /** At least one file, in order of name. A name under which something exists is no pattern. */
  public static List<Path> expand(String text) {
    return expand(text, place -> {});
  }

  /** The guard meets each file and folder before it is looked at, and throws to end the search. */
  public static List<Path> expand(String text, Consumer<Path> guard) {
    Path path = pathOf(text);
    guard.accept(path);
    if (Files.isDirectory(path)) {
      throw new TarnException(ErrorCode.WRONG_OBJECT_TYPE, "\"%s\" is a folder", text)
          .withHint("To load the files in it, write a pattern such as '%s'.", path.resolve("*"));
    }
    if (Files.exists(path) || !WILDCARD.matcher(text).find()) {
      return List.of(path);
    }
    List<Path> found = List.of(path.isAbsolute() ? requireNonNull(path.getRoot()) : Path.of(""));
    try {
      for (Path segment : path) {
        List<Path> next = new ArrayList<>();
        for (Path folder : found) {
          collect(folder, segment.toString(), guard, next);
        }
        found = next;
      }
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not look for \"" + text + "\"");
    } catch (PatternSyntaxException notAPattern) {
      return List.of(path);
    }
    List<Path> files = found.stream().filter(Files::isRegularFile).distinct().sorted().toList();
    if (files.isEmpty()) {
      throw new TarnException(ErrorCode.MISSING_FILE, "no file matches \"%s\"", text);
    }
    return files;
  }

  /** A pattern up to its first wildcard, with which all its matches start. */
  public static String fixedStart(String pattern) {
    return WILDCARD.split(pattern, -1)[0];
  }

  /** Which of an object store's keys a pattern matches, by the rules of {@link #expand}. */
  public static Predicate<String> keysOf(String pattern) {
    List<Segment> segments =
        Arrays.stream(pattern.split("/", -1))
            .map(text -> new Segment(text.equals("**"), matcherOf(text)))
            .toList();
    return key -> !key.endsWith("/") && matches(segments, List.of(key.split("/", -1)));
  }

  /** Whether a pattern could match a key below this folder, which has no last slash. */
  public static boolean mayEnter(String pattern, String folder) {
    List<String> segments = List.of(pattern.split("/", -1));
    int ofFolders = segments.size() - (segments.get(segments.size() - 1).equals("**") ? 0 : 1);
    return IntStream.rangeClosed(1, ofFolders)
        .anyMatch(count -> keysOf(String.join("/", segments.subList(0, count))).test(folder));
  }

  private static Predicate<String> matcherOf(String segment) {
    try {
      PathMatcher glob = FileSystems.getDefault().getPathMatcher("glob:" + segment);
      return name ->
          name.equals(segment)
              || (!isHidden(name, segment) && name.indexOf(0) < 0 && glob.matches(Path.of(name)));
    } catch (PatternSyntaxException notAPattern) {
      return segment::equals;
    }
  }

  private static boolean matches(List<Segment> segments, List<String> names) {
    if (segments.isEmpty() || names.isEmpty()) {
      return segments.isEmpty() && names.isEmpty();
    }
    List<Segment> later = segments.subList(1, segments.size());
    List<String> below = names.subList(1, names.size());
    boolean fits = segments.get(0).fits().test(names.get(0));
    return (fits && matches(later, below))
        || (segments.get(0).anyDepth()
            && (matches(later, names) || (fits && matches(segments, below))));
  }

  /** As in a shell, a wildcard does not match the dot that hides a file. */
  private static boolean isHidden(String name, String segment) {
    return name.startsWith(".") && !segment.startsWith(".");
  }

  /** A local path, with a clear error for text that is none. */
  public static Path pathOf(String text) {
    if (text.isEmpty()) {
      throw new TarnException(ErrorCode.INVALID_NAME, "the file's name is empty");
    }
    try {
      return Path.of(text);
    } catch (InvalidPathException invalid) {
      throw new TarnException(
              ErrorCode.INVALID_NAME, "\"%s\" is not a file's name: %s", text, invalid.getReason())
          .causedBy(invalid);
    }
  }

  private static void collect(Path folder, String segment, Consumer<Path> guard, List<Path> found)
      throws IOException {
    if (!Files.isDirectory(folder)) {
      return;
    }
    guard.accept(folder.resolve(segment));
    if (!WILDCARD.matcher(segment).find() || Files.exists(folder.resolve(segment))) {
      found.add(folder.resolve(segment));
      return;
    }
    boolean anyDepth = segment.equals("**");
    if (anyDepth) {
      found.add(folder);
    }
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, segment)) {
      for (Path entry : entries) {
        if (isHidden(String.valueOf(entry.getFileName()), segment)) {
          continue;
        }
        guard.accept(entry);
        if (anyDepth && Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
          collect(entry, segment, guard, found);
        } else {
          found.add(entry);
        }
      }
    }
  }
}
