package dev.tarn.rest.storage;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.rest.storage.TableAccess.Level;
import dev.tarn.table.storage.S3Access;
import dev.tarn.testing.Minio;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.rest.requests.ImmutableRemoteSignRequest;
import org.apache.iceberg.rest.requests.RemoteSignRequestParser;
import org.apache.iceberg.rest.responses.RemoteSignResponse;
import org.apache.iceberg.rest.responses.RemoteSignResponseParser;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** A client of one table, which can also send what no stock client would. */
record Engine(S3Grants grants, String endpoint, TableAccess access) {

  static TableAccess access(String folder, Level level) {
    return new TableAccess(
        "ana", List.of(folder), level, "v1/main/namespaces/s/tables/t", true, Set.of());
  }

  static S3Access settings(
      String endpoint, AwsCredentials own, S3Access.Encryption encryption, Optional<String> role) {
    return new S3Access(
        Optional.of(URI.create(endpoint)),
        Minio.REGION,
        true,
        encryption,
        Optional.of(Minio.KMS_KEY).filter(key -> encryption == S3Access.Encryption.KMS),
        StaticCredentialsProvider.create(own),
        role,
        Optional.of(URI.create(endpoint)));
  }

  AwsSessionCredentials vended() {
    Map<String, String> config = grants.grant(access).config();
    return AwsSessionCredentials.create(
        config.get("s3.access-key-id"),
        config.get("s3.secret-access-key"),
        config.get("s3.session-token"));
  }

  /** A stock client with nothing but what the table's load gave. */
  S3Client client() {
    Map<String, String> config = grants.grant(access).config();
    return S3Client.builder()
        .endpointOverride(URI.create(config.get("s3.endpoint")))
        .forcePathStyle(Boolean.parseBoolean(config.get("s3.path-style-access")))
        .region(Region.of(config.get("client.region")))
        .credentialsProvider(StaticCredentialsProvider.create(vended()))
        .build();
  }

  /** {@code target} is a path and query at the store, or a whole URI. */
  @CanIgnoreReturnValue
  Signed sign(String method, String target, Map<String, String> headers) {
    ImmutableRemoteSignRequest.Builder request =
        ImmutableRemoteSignRequest.builder()
            .region(Minio.REGION)
            .method(method)
            .uri(URI.create(target.startsWith("/") ? endpoint + target : target));
    headers.forEach((name, value) -> request.putHeaders(name, List.of(value)));
    StorageAccess.Signature reply =
        grants.sign(access, RemoteSignRequestParser.toJson(request.build()));
    RemoteSignResponse response = RemoteSignResponseParser.fromJson(reply.json());
    Map<String, String> signed = new TreeMap<>();
    response.headers().forEach((name, values) -> signed.put(name, String.join(",", values)));
    return new Signed(method, response.uri(), signed, reply.cacheable());
  }

  @CanIgnoreReturnValue
  Signed sign(String method, String target) {
    return sign(method, target, Map.of());
  }

  record Signed(String method, URI uri, Map<String, String> headers, boolean cacheable) {
    Signed with(String header, String value) {
      Map<String, String> more = new TreeMap<>(headers);
      more.put(header, value);
      return new Signed(method, uri, more, cacheable);
    }

    Signed without(String header) {
      Map<String, String> fewer = new TreeMap<>(headers);
      fewer.remove(header);
      return new Signed(method, uri, fewer, cacheable);
    }

    HttpResponse<String> send(String body) throws IOException, InterruptedException {
      HttpRequest.Builder request =
          HttpRequest.newBuilder(uri).method(method, BodyPublishers.ofString(body));
      headers.forEach(request::header);
      // MinIO may close a connection after a refusal, so none is used twice.
      return HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .build()
          .send(request.build(), BodyHandlers.ofString());
    }

    int status(String body) throws IOException, InterruptedException {
      return send(body).statusCode();
    }
  }
}
