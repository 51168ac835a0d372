package dev.tarn.rest.storage;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/**
 * Tries to overwrite an object in each way that a signed write would allow on a lax store. Many
 * stores that speak S3 ignore {@code If-None-Match}, and some obey headers that were not signed.
 */
final class StoreTrial {
  enum Fault {
    /** A write with {@code If-None-Match} replaces an object. */
    OVERWRITES,
    /** A header that was not signed turns a write into a copy of any object. */
    COPIES
  }

  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final Pattern UPLOAD_ID = Pattern.compile("<UploadId>([^<]+)</UploadId>");
  private static final String OBJECT = "object";
  private static final String COPY = "copy";
  private static final String FIRST = "first";

  private final Store store;
  private final Folder folder;
  private final UnaryOperator<S3Request> signer;

  /**
   * @param folder new and empty
   * @param signer signs as it would for a user who may add files to the folder
   */
  StoreTrial(Store store, Folder folder, UnaryOperator<S3Request> signer) {
    this.store = store;
    this.folder = folder;
    this.signer = signer;
  }

  Set<Fault> faults() {
    Set<Fault> faults = EnumSet.noneOf(Fault.class);
    // Begun first, since MinIO checks the condition already here.
    Matcher upload = UPLOAD_ID.matcher(succeed("POST", Map.of("uploads", ""), "").body());
    if (!upload.find()) {
      throw failed("it began no multipart upload");
    }
    try {
      succeed("PUT", Map.of(), FIRST);
      send("PUT", OBJECT, Map.of(), Map.of(), "second");
      complete(upload.group(1));
      // A completion can fail after its status was sent, so only the object tells.
      if (!succeed("GET", Map.of(), "").body().equals(FIRST)) {
        faults.add(Fault.OVERWRITES);
      }
    } finally {
      send("DELETE", OBJECT, Map.of("uploadId", upload.group(1)), Map.of(), "");
    }
    String source =
        SdkHttpUtils.urlEncodeIgnoreSlashes("/" + folder.bucket() + "/" + folder.prefix() + OBJECT);
    if (send("PUT", COPY, Map.of(), Map.of("x-amz-copy-source", source), "")
        .body()
        .contains("<CopyObjectResult")) {
      faults.add(Fault.COPIES);
    }
    return faults;
  }

  /** The objects that the trial may leave behind. */
  List<String> locations() {
    return List.of(folder.location() + OBJECT, folder.location() + COPY);
  }

  private void complete(String upload) {
    HttpResponse<String> part =
        succeed("PUT", Map.of("uploadId", upload, "partNumber", "1"), "third");
    String parts =
        "<CompleteMultipartUpload><Part><PartNumber>1</PartNumber><ETag>%s</ETag></Part></CompleteMultipartUpload>"
            .formatted(part.headers().firstValue("ETag").orElse(""));
    send("POST", OBJECT, Map.of("uploadId", upload), Map.of(), parts);
  }

  @CanIgnoreReturnValue
  private HttpResponse<String> succeed(String method, Map<String, String> query, String body) {
    HttpResponse<String> response = send(method, OBJECT, query, Map.of(), body);
    if (response.statusCode() / 100 != 2) {
      throw failed(method + " in " + folder.location() + " gave HTTP " + response.statusCode());
    }
    return response;
  }

  @CanIgnoreReturnValue
  private HttpResponse<String> send(
      String method,
      String name,
      Map<String, String> query,
      Map<String, String> unsigned,
      String body) {
    URI service = S3Request.origin(store.service());
    // No certificate covers a bucket with a dot in its name.
    boolean inPath = store.s3().pathStyle() || folder.bucket().contains(".");
    URI origin =
        inPath
            ? service
            : URI.create(
                service.getScheme() + "://" + folder.bucket() + "." + service.getAuthority());
    S3Request signed =
        signer.apply(
            new S3Request(
                method,
                origin,
                inPath,
                folder.bucket(),
                folder.prefix() + name,
                new TreeMap<>(query),
                new TreeMap<>()));
    HttpRequest.Builder request =
        HttpRequest.newBuilder(signed.uri())
            .timeout(TIMEOUT)
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    signed.headers().forEach(request::header);
    unsigned.forEach(request::header);
    // A connection of its own, since MinIO may close one after a refusal without saying so.
    HttpClient http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .build();
    try {
      HttpResponse<String> response =
          http.send(request.build(), HttpResponse.BodyHandlers.ofString());
      // A passing failure would look like a store that keeps its objects.
      if (response.statusCode() >= 500 || response.statusCode() == 429) {
        throw failed(method + " in " + folder.location() + " gave HTTP " + response.statusCode());
      }
      return response;
    } catch (IOException failure) {
      throw failed(failure.toString()).causedBy(failure);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw failed("it was interrupted");
    }
  }

  private static TarnException failed(String reason) {
    return new TarnException(
        ErrorCode.STORAGE_UNAVAILABLE,
        "could not try whether the store protects its objects from signed writes: %s",
        reason);
  }
}
