package dev.tarn.engine.copy;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Resources;
import dev.tarn.files.Globs;
import dev.tarn.table.storage.ObjectUrl;
import dev.tarn.table.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * Opens the server's files and its object stores to superusers only, and keeps even them away from
 * the lake's metadata, its key, its tables and their cache.
 */
record ServerPaths(Resources lake, Rights rights, Cancellation cancellation) {
  ServerPaths(Context context) {
    this(context.lake(), context.rights(), context.cancellation());
  }

  /** The files that a path, a URL or a pattern names. */
  List<ServerFile> toRead(String pattern) {
    requireSuperuser();
    Optional<ObjectUrl> url = urlOf(pattern);
    return url.isPresent()
        ? expand(url.get()).stream().map(this::remote).toList()
        : Globs.expand(pattern).stream().map(this::local).toList();
  }

  ServerFile toWrite(String text) {
    requireSuperuser();
    return urlOf(text).map(this::remote).orElseGet(() -> local(Globs.pathOf(text)));
  }

  private static Optional<ObjectUrl> urlOf(String text) {
    if (text.startsWith("file://")) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED, "file:// is not supported here; give the file's path");
    }
    Optional<ObjectUrl> url = ObjectUrl.parse(text);
    if (url.isPresent() && (url.get().key().isEmpty() || text.endsWith("/"))) {
      throw new TarnException(ErrorCode.WRONG_OBJECT_TYPE, "\"%s\" is a folder", text)
          .withHint("Name a file in it, or to load them all, a pattern that ends in /*.");
    }
    return url;
  }

  private List<ObjectUrl> expand(ObjectUrl pattern) {
    String start = Globs.fixedStart(pattern.key());
    if (start.equals(pattern.key())) {
      return List.of(pattern);
    }
    String prefix = pattern.withKey(start).toString();
    String rest = pattern.key().substring(start.length());
    Predicate<String> fits = Globs.keysOf(pattern.key());
    Set<String> matches = new TreeSet<>();
    storage()
        .storeOf(prefix)
        .list(
            prefix,
            rest.contains("/") || rest.contains("**"),
            found -> {
              cancellation.check();
              ObjectUrl.parse(found.location())
                  .map(ObjectUrl::key)
                  .filter(fits)
                  .ifPresent(matches::add);
            });
    if (matches.isEmpty()) {
      // A URL's query may be a signature.
      throw new TarnException(
          ErrorCode.MISSING_FILE,
          "no object matches \"%s\"",
          pattern.toString().replaceFirst("(?s)\\?.*=.*", "?…"));
    }
    // A name under which something exists is no pattern.
    return matches.contains(pattern.key())
        ? List.of(pattern)
        : matches.stream().map(pattern::withKey).toList();
  }

  private ServerFile remote(ObjectUrl url) {
    String location = url.toString();
    if (!url.isPlain()) {
      throw new TarnException(
          ErrorCode.INVALID_NAME,
          "the name of an object in %s holds ?, #, \\, a doubled slash or a folder of dots",
          url.withKey(""));
    } else if (storage().contains(storage().rootLocation(), location)) {
      throw inside(location, "warehouse");
    }
    return new ServerFile.Remote(storage().storeOf(location), location);
  }

  private ServerFile local(Path path) {
    requireOutside(path, lake.directory(), "folder");
    requireOutside(path, lake.cache(), "cache");
    if (ObjectUrl.parse(storage().rootLocation()).isEmpty()) {
      requireOutside(path, Path.of(Storage.nameOf(storage().rootLocation())), "warehouse");
    }
    return new ServerFile.Local(path);
  }

  private Storage storage() {
    return lake.warehouse().storage();
  }

  private void requireSuperuser() {
    if (!rights.isSuperuser()) {
      throw new TarnException(
              ErrorCode.INSUFFICIENT_PRIVILEGE, "must be superuser to COPY to or from a file")
          .withHint("Anyone can COPY to STDOUT or from STDIN, as psql's \\copy does.");
    }
  }

  // Folders are compared by identity, so that neither links nor dots nor case hide the lake.
  private static void requireOutside(Path path, Path folder, String noun) {
    try {
      for (Path place = existingPart(path);
          place != null && Files.exists(folder);
          place = place.getParent()) {
        if (Files.isSameFile(place, folder)) {
          throw inside(path.toString(), noun);
        }
      }
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not reach \"" + path + "\"");
    }
  }

  private static TarnException inside(String name, String noun) {
    return new TarnException(
            ErrorCode.INSUFFICIENT_PRIVILEGE, "\"%s\" lies inside the lake's %s", name, noun)
        .withHint("Keep files to load and exported files somewhere else.");
  }

  private static Path existingPart(Path path) throws IOException {
    Path place = path.toAbsolutePath();
    // A pipe such as /dev/fd/63 exists, but has no real path.
    while (!Files.isRegularFile(place) && !Files.isDirectory(place)) {
      place = requireNonNull(place.getParent());
    }
    return place.toRealPath();
  }
}
