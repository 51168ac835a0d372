package dev.tarn.table.cleanup;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.storage.Storage;
import java.nio.file.InvalidPathException;
import java.util.Optional;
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
    return hasUniqueName() ? name() : canonical;
  }

  boolean isIn(String folder) {
    return canonical.startsWith(folder + "/");
  }
}
