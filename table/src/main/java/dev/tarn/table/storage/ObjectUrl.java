package dev.tarn.table.storage;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A place in an object store, under the one scheme that stands for all of the store's.
 *
 * @param bucket for Azure, the container, an at sign and the account's host
 * @param key as it is stored, with no escapes undone
 */
public record ObjectUrl(String scheme, String bucket, String key) {
  private static final Pattern URL = Pattern.compile("(?s)([A-Za-z][A-Za-z0-9+]+)://([^/]*)/?(.*)");
  private static final Pattern BUCKET = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]*");
  private static final Pattern CONTAINER = Pattern.compile("[a-z0-9-]+@[A-Za-z0-9.-]+");
  private static final Pattern UNCLEAR = Pattern.compile("[\\\\?#\\p{Cntrl}]");
  private static final Map<String, String> SCHEMES =
      Map.of("s3", "s3", "s3a", "s3", "s3n", "s3", "gs", "gs", "abfs", "abfss", "abfss", "abfss");

  /** Absent for a local file. A refusal never quotes the text, which may hold a password. */
  public static Optional<ObjectUrl> parse(String location) {
    if (location.startsWith("file:")) {
      return Optional.empty();
    }
    Matcher parts = URL.matcher(location);
    if (!parts.matches()) {
      return Optional.empty();
    }
    String scheme = SCHEMES.get(parts.group(1).toLowerCase(Locale.ROOT));
    if (scheme == null) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "%s:// is not supported; name a local path, or an s3://, gs:// or abfss:// URL",
          parts.group(1));
    }
    boolean azure = scheme.equals("abfss");
    if (!(azure ? CONTAINER : BUCKET).matcher(parts.group(2)).matches()) {
      throw new TarnException(
          ErrorCode.INVALID_NAME,
          "the URL must have the form %s://%s/path",
          scheme,
          azure ? "container@account.dfs.core.windows.net" : "bucket");
    }
    return Optional.of(new ObjectUrl(scheme, parts.group(2), parts.group(3)));
  }

  public ObjectUrl withKey(String other) {
    return new ObjectUrl(scheme, bucket, other);
  }

  ObjectUrl withoutLastSlash() {
    int end = key.length();
    while (end > 0 && key.charAt(end - 1) == '/') {
      end--;
    }
    return withKey(key.substring(0, end));
  }

  /**
   * Whether every store and every client takes the key for the same object. Some resolve dots and
   * doubled slashes, some cut at {@code ?} or {@code #}, and Azure's undo escapes.
   */
  public boolean isPlain() {
    String seen =
        scheme.equals("abfss")
            ? key.replaceAll("(?i)%2e", ".").replaceAll("(?i)%2f|%5c", "/")
            : key;
    return key.isEmpty()
        || (!UNCLEAR.matcher(key).find()
            && Arrays.stream(seen.split("/", -1))
                .map(String::strip)
                .noneMatch(part -> part.isEmpty() || part.equals(".") || part.equals("..")));
  }

  @Override
  public String toString() {
    return scheme + "://" + bucket + (key.isEmpty() ? "" : "/" + key);
  }
}
