package dev.tarn.table.cleanup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.storage.Storage;
import java.nio.file.InvalidPathException;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a file is, however its location was spelled.
 *
 * @param canonical has links followed and a move of the warehouse applied
 */
record Place(String canonical) {
  private static final Pattern UNIQUE =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  /** How the names begin that Spark and Arrow use in every partition of a plain folder. */
  private static final Pattern REPEATED = Pattern.compile("part-|" + UNIQUE.pattern());

  /** As {@link #of}, for a folder that may lie behind a link that leads nowhere any more. */
  static Place ofFolder(Storage storage, String location) {
    try {
      return of(storage, location);
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.MISSING_FILE || Setbacks.isRefusal(failure)) {
        return new Place(storage.resolve(location));
      }
      throw failure;
    }
  }

  /** A location that no store can hold stands for itself. */
  static Place of(Storage storage, String location) {
    try {
      return new Place(storage.canonical(location));
    } catch (InvalidPathException malformed) {
      return new Place(location);
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.INVALID_NAME || failure.code() == ErrorCode.NOT_SUPPORTED) {
        return new Place(location);
      }
      throw failure;
    }
  }

  String name() {
    return canonical.substring(canonical.lastIndexOf('/') + 1);
  }

  /** Whether the name holds a UUID, as do those of all files that Tarn and other engines write. */
  boolean hasUniqueName() {
    return uuid().isPresent();
  }

  Optional<String> uuid() {
    Matcher matcher = UNIQUE.matcher(name());
    return matcher.find() ? Optional.of(matcher.group()) : Optional.empty();
  }

  /**
   * What identifies the file. A unique name does by itself, which also holds for a spelling that no
   * resolution sees through, such as a second mount. To mistake two files for one only keeps both.
   */
  String id() {
    return hasUniqueName() ? name() + partitionMark() : canonical;
  }

  /** Tells apart the files of one name in several partitions, without keeping their values. */
  private String partitionMark() {
    if (!REPEATED.matcher(name()).lookingAt()) {
      return "";
    }
    int end = canonical.lastIndexOf('/');
    int start = end;
    while (start > 0 && canonical.lastIndexOf('=', start) > canonical.lastIndexOf('/', start - 1)) {
      start = canonical.lastIndexOf('/', start - 1);
    }
    return start == end
        ? ""
        : "@" + UUID.nameUUIDFromBytes(canonical.substring(start + 1, end).getBytes(UTF_8));
  }

  boolean isIn(String folder) {
    return canonical.startsWith(folder + "/");
  }
}
