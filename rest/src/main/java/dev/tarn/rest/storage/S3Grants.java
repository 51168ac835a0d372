package dev.tarn.rest.storage;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.rest.storage.StorageAccess.Grant;
import dev.tarn.rest.storage.StorageAccess.Signature;
import dev.tarn.rest.storage.TableAccess.Level;
import java.io.UncheckedIOException;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.rest.credentials.Credential;
import org.apache.iceberg.rest.credentials.ImmutableCredential;
import org.apache.iceberg.rest.requests.RemoteSignRequest;
import org.apache.iceberg.rest.requests.RemoteSignRequestParser;
import org.apache.iceberg.rest.responses.ImmutableRemoteSignResponse;
import org.apache.iceberg.rest.responses.RemoteSignResponseParser;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/** Access to tables in S3, in the words of Iceberg's Java and Python clients. */
final class S3Grants implements AutoCloseable {
  private final Store store;
  private final Sessions sessions;
  private final RequestSigner signer;

  /** {@code discard} deletes an object of Tarn's own. */
  S3Grants(Store store, InstantSource clock, Consumer<String> discard) {
    this.store = store;
    this.sessions = new Sessions(store, clock);
    this.signer = new RequestSigner(store, sessions, clock, discard);
  }

  Grant grant(TableAccess access) {
    Scope scope = scope(access);
    Map<String, String> config = storeSettings();
    Optional<Credential> credential =
        access.asksOnlyForSigning() ? Optional.empty() : credential(scope);
    credential.ifPresent(
        given -> {
          // PyIceberg looks for them only here, and so does Java for a batch of deletes.
          config.putAll(given.config());
          if (access.canRefresh()) {
            config.put("client.refresh-credentials-endpoint", access.route() + "/credentials");
            config.put("credentials.uri", access.route() + "/credentials");
          }
        });
    if (credential.isEmpty() || access.level() == Level.ADD) {
      config.putAll(signingSettings(access));
    } else {
      config.put("s3.remote-signing-enabled", "false");
    }
    return new Grant(Map.copyOf(config), credential.stream().toList());
  }

  List<Credential> credentials(TableAccess access) {
    return List.of(
        credential(scope(access))
            .orElseThrow(
                () ->
                    new TarnException(
                            ErrorCode.NOT_SUPPORTED,
                            "the store gives no credentials that reach only this table")
                        .withHint("Use remote signing. At AWS, start Tarn with --s3-role-arn.")));
  }

  Signature sign(TableAccess access, String requestJson) {
    RemoteSignRequest asked = parse(requestJson);
    S3Request signed =
        signer.sign(
            S3Request.parse(store, asked.method(), asked.uri(), asked.headers()), scope(access));
    ImmutableRemoteSignResponse.Builder response =
        ImmutableRemoteSignResponse.builder().uri(signed.uri());
    signed.headers().forEach((name, value) -> response.putHeaders(name, List.of(value)));
    return new Signature(
        RemoteSignResponseParser.toJson(response.build()), SigningRules.onlyReads(signed));
  }

  private static RemoteSignRequest parse(String json) {
    RemoteSignRequest request;
    try {
      request = RemoteSignRequestParser.fromJson(json);
    } catch (IllegalArgumentException | UncheckedIOException malformed) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE,
          "malformed request to sign: %s",
          malformed.getMessage());
    }
    if (request.provider() != null && !request.provider().equals("s3")) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED, "Tarn signs requests for s3, not for %s", request.provider());
    }
    return request;
  }

  private Scope scope(TableAccess access) {
    List<Folder> folders =
        access.folders().stream().map(location -> Folder.at(location).orElseThrow()).toList();
    Scope scope =
        new Scope(
            access.user(),
            folders,
            access.level(),
            access.mayList(),
            access.borrowed().stream().flatMap(location -> Folder.at(location).stream()).toList());
    for (Folder folder : scope.readable()) {
      if (folder.holds(store.warehouse().bucket(), store.warehouse().prefix())) {
        throw new TarnException(
            ErrorCode.INSUFFICIENT_PRIVILEGE,
            "the table's folder %s holds the whole warehouse, so no engine is given access to it",
            folder.location());
      }
    }
    return scope;
  }

  /** One who may only add gets those of a reader, so that a client that cannot sign still reads. */
  private Optional<Credential> credential(Scope scope) {
    if (!SessionPolicy.isExact(store, scope)) {
      return Optional.empty();
    }
    // PyArrow lists before it writes.
    Scope granted = scope.level() == Level.WRITE ? scope.listing() : scope.at(Level.READ);
    // Java's client takes no more than one credential from a refresh.
    String prefix = scope.readable().size() == 1 ? scope.folders().get(0).location() : "s3://";
    return sessions
        .of(granted)
        .map(session -> ImmutableCredential.builder().prefix(prefix).config(keys(session)).build());
  }

  private static Map<String, String> keys(AwsSessionCredentials session) {
    return Map.of(
        "s3.access-key-id", session.accessKeyId(),
        "s3.secret-access-key", session.secretAccessKey(),
        "s3.session-token", session.sessionToken(),
        "s3.session-token-expires-at-ms",
            Long.toString(session.expirationTime().orElseThrow().toEpochMilli()));
  }

  private Map<String, String> storeSettings() {
    Map<String, String> config = new HashMap<>();
    config.put("client.region", store.s3().region());
    config.put("s3.region", store.s3().region());
    config.put("s3.path-style-access", Boolean.toString(store.s3().pathStyle()));
    store.s3().endpoint().ifPresent(endpoint -> config.put("s3.endpoint", endpoint.toString()));
    if (store.s3().endpoint().isPresent() && !store.s3().pathStyle()) {
      config.put("s3.force-virtual-addressing", "true");
    }
    config.put("s3.sse.type", store.s3().encryption().name().toLowerCase(Locale.ROOT));
    store.s3().kmsKey().ifPresent(key -> config.put("s3.sse.key", key));
    return config;
  }

  private static Map<String, String> signingSettings(TableAccess access) {
    return Map.of(
        "s3.remote-signing-enabled", "true",
        // Java 1.12 works the route out itself. Older versions and PyIceberg must be told.
        "s3.signer.endpoint", access.route() + "/sign",
        // Java's writers fail if they cannot delete what they abandon, unless told not to try.
        "s3.delete-enabled", "false",
        // PyIceberg can sign only through fsspec.
        "s3.signer", "S3V4RestSigner",
        "py-io-impl", "pyiceberg.io.fsspec.FsspecFileIO");
  }

  @Override
  public void close() {
    sessions.close();
  }
}
