package dev.tarn.files;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Finds the files that a path with {@code *}, {@code **}, {@code ?} or brackets stands for. */
public final class Globs {
  private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");

  private Globs() {}

  /** At least one file, in order of name. A name under which something exists is no pattern. */
  public static List<Path> expand(String text) {
    Path path = pathOf(text);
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
          collect(folder, segment.toString(), next);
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

  /** A local path, with a clear error for text that is none. */
  public static Path pathOf(String text) {
    if (text.matches("(?s)[A-Za-z][A-Za-z0-9+]+://.*")) {
      // The rest of a URL may hold a password.
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "%s:// is not supported here; name a local file",
          text.substring(0, text.indexOf(':')));
    }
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

  private static void collect(Path folder, String segment, List<Path> found) throws IOException {
    if (!Files.isDirectory(folder)) {
      return;
    }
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
        // As in a shell, a wildcard does not match the dot that hides a file.
        if (String.valueOf(entry.getFileName()).startsWith(".") && !segment.startsWith(".")) {
          continue;
        }
        if (anyDepth && Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
          collect(entry, segment, found);
        } else {
          found.add(entry);
        }
      }
    }
  }
}
