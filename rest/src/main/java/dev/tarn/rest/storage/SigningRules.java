package dev.tarn.rest.storage;

import com.google.errorprone.annotations.FormatMethod;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.rest.storage.TableAccess.Level;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Decides which requests are signed, and which headers bind them. What is not listed is refused.
 *
 * <p>A signature can be used again and again for fifteen minutes, and a file may be committed
 * meanwhile. So it is not enough that a file is uncommitted now: the request itself must be
 * harmless. Every write carries {@code If-None-Match}, and no delete is signed.
 */
final class SigningRules {
  static final String IF_NONE_MATCH = "if-none-match";

  private static final String UNPACK = "x-amz-meta-snowball-auto-extract";
  private static final Pattern HARMLESS_HEADER =
      Pattern.compile(
          "content-(md5|type)|x-amz-(checksum-.+|content-sha256|decoded-content-length|meta-.+"
              + "|mp-object-size|sdk-checksum-algorithm|storage-class|te|trailer|user-agent)");
  private static final Set<String> LISTING =
      Set.of(
          "list-type",
          "prefix",
          "delimiter",
          "encoding-type",
          "max-keys",
          "continuation-token",
          "start-after",
          "marker",
          "fetch-owner");

  // Python's clients ask whether a file exists by listing it as a folder. No partition is so named.
  private static final Pattern FILE_AS_FOLDER =
      Pattern.compile(".*/[^/=]+\\.(parquet|avro|orc|puffin)/");

  private enum Operation {
    READ,
    LIST,
    PUT,
    BEGIN_UPLOAD,
    PUT_PART,
    COMPLETE_UPLOAD,
    ABORT_UPLOAD
  }

  private final Store store;

  SigningRules(Store store) {
    this.store = store;
  }

  /** The request with just the headers to sign. */
  S3Request admit(S3Request request, Scope scope) {
    Operation operation = operation(request);
    if (operation == Operation.LIST) {
      checkListing(request, scope);
    } else if (!scope.holds(request.bucket(), request.key())
        && !(operation == Operation.READ && scope.borrows(request.bucket(), request.key()))) {
      throw refused("s3://%s/%s is outside the table's folder", request.bucket(), request.key());
    } else if (operation != Operation.READ && scope.level() == Level.READ) {
      throw refused("user \"%s\" may only read the table", scope.user());
    }
    SortedMap<String, String> headers = headersToSign(request);
    if (operation == Operation.PUT || operation == Operation.COMPLETE_UPLOAD) {
      headers.put(IF_NONE_MATCH, "*");
    }
    if (operation == Operation.PUT || operation == Operation.BEGIN_UPLOAD) {
      headers.putAll(store.encryption());
    }
    if (request.method().equals("PUT") && !store.isAws()) {
      // With this header, signed or not, MinIO unpacks the body over whichever objects it names.
      headers.put(UNPACK, "false");
    }
    return request.withHeaders(headers);
  }

  static boolean onlyReads(S3Request request) {
    return request.method().equals("GET") || request.method().equals("HEAD");
  }

  private static Operation operation(S3Request request) {
    String method = request.method();
    Map<String, String> query = new TreeMap<>(request.query());
    // Some SDKs name the operation for the logs.
    query.remove("x-id");
    if (request.key().isEmpty()) {
      if (method.equals("GET") && LISTING.containsAll(query.keySet())) {
        return Operation.LIST;
      }
    } else if (!"".equals(query.get("uploadId")) && !"".equals(query.get("partNumber"))) {
      Operation operation =
          switch (method + query.keySet()) {
            case "GET[]", "HEAD[]", "GET[partNumber]", "HEAD[partNumber]" -> Operation.READ;
            case "PUT[]" -> Operation.PUT;
            case "POST[uploads]" -> Operation.BEGIN_UPLOAD;
            case "PUT[partNumber, uploadId]" -> Operation.PUT_PART;
            case "POST[uploadId]" -> Operation.COMPLETE_UPLOAD;
            case "DELETE[uploadId]" -> Operation.ABORT_UPLOAD;
            default -> null;
          };
      if (operation != null) {
        return operation;
      }
    }
    if (query.containsKey("delete") || (method.equals("DELETE") && query.isEmpty())) {
      throw refused("Tarn signs no delete, since another branch may need the file");
    }
    throw refused("Tarn signs no %s with the parameters %s", method, query.keySet());
  }

  private static void checkListing(S3Request request, Scope scope) {
    String prefix = S3Request.checked(request.query().getOrDefault("prefix", ""));
    if (!scope.holds(request.bucket(), prefix)) {
      throw refused("s3://%s/%s is outside the table's folder", request.bucket(), prefix);
    } else if (!scope.mayList() && !FILE_AS_FOLDER.matcher(prefix).matches()) {
      throw refused("user \"%s\" may not use every branch whose files are there", scope.user());
    }
  }

  // Range and the like stay unsigned, since Java's client reuses a signature whatever the headers.
  private SortedMap<String, String> headersToSign(S3Request request) {
    SortedMap<String, String> signed = new TreeMap<>();
    request
        .headers()
        .forEach(
            (name, value) -> {
              if (HARMLESS_HEADER.matcher(name).matches() && !name.equals(UNPACK)) {
                if (name.startsWith("x-amz-") || !onlyReads(request)) {
                  signed.put(name, value);
                }
              } else if (value.equals(store.encryption().get(name))) {
                signed.put(name, value);
              } else if (name.startsWith("x-amz-") || name.startsWith("x-minio-")) {
                throw refused("Tarn signs no request with the header %s", name);
              }
            });
    return signed;
  }

  @FormatMethod
  private static TarnException refused(String format, Object... arguments) {
    return new TarnException(
        ErrorCode.INSUFFICIENT_PRIVILEGE,
        "permission denied: %s",
        String.format(Locale.ROOT, format, arguments));
  }
}
