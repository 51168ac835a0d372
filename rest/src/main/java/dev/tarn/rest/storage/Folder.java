package dev.tarn.rest.storage;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The objects of a bucket whose keys begin with a path and a slash.
 *
 * @param path without a slash at either end; empty for the whole bucket
 */
record Folder(String bucket, String path) {
  private static final Pattern LOCATION =
      Pattern.compile("s3[an]?://([a-z0-9][a-z0-9.-]*)(?:/(.*?))?/?", Pattern.DOTALL);

  /** Empty for a location that is not in S3. */
  static Optional<Folder> at(String location) {
    Matcher parts = LOCATION.matcher(location);
    return parts.matches()
        ? Optional.of(new Folder(parts.group(1), requireNonNullElse(parts.group(2), "")))
        : Optional.empty();
  }

  String prefix() {
    return path.isEmpty() ? "" : path + "/";
  }

  String location() {
    return "s3://" + bucket + "/" + prefix();
  }

  Folder child(String name) {
    return new Folder(bucket, prefix() + name);
  }

  boolean holds(String otherBucket, String key) {
    return bucket.equals(otherBucket) && key.startsWith(prefix());
  }
}
