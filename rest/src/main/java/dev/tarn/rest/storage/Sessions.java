package dev.tarn.rest.storage;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.StsClientBuilder;
import software.amazon.awssdk.services.sts.model.AssumeRoleRequest;
import software.amazon.awssdk.services.sts.model.Credentials;

/** Gets temporary credentials from the store's token service (STS), and keeps them for a while. */
final class Sessions implements AutoCloseable {
  /** The most that AWS allows when Tarn itself runs under a role. */
  static final Duration LIFETIME = Duration.ofHours(1);

  /** Kept short, since PyIceberg never refreshes what it was given. */
  static final Duration REUSE = Duration.ofMinutes(15);

  private static final Logger LOG = LoggerFactory.getLogger(Sessions.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final Duration ASK_AGAIN_AFTER = Duration.ofMinutes(1);
  private static final int MAX_NAME_LENGTH = 64;

  private record Session(AwsSessionCredentials credentials, Instant reusableUntil) {}

  private final Store store;
  private final InstantSource clock;
  private final Optional<StsClient> service;
  private final Cache<Scope, Session> sessions = Caffeine.newBuilder().maximumSize(10_000).build();
  private volatile Instant absentUntil = Instant.MIN;

  Sessions(Store store, InstantSource clock) {
    this.store = store;
    this.clock = clock;
    this.service =
        store.isAws() && store.s3().roleArn().isEmpty()
            ? Optional.empty()
            : Optional.of(client(store));
  }

  private static StsClient client(Store store) {
    StsClientBuilder builder =
        StsClient.builder()
            .region(Region.of(store.s3().region()))
            .credentialsProvider(store.s3().credentials())
            .overrideConfiguration(settings -> settings.apiCallTimeout(TIMEOUT));
    store.s3().stsEndpoint().ifPresent(builder::endpointOverride);
    return builder.build();
  }

  /** Empty if the store gives Tarn no temporary credentials, and no role was named. */
  Optional<AwsSessionCredentials> of(Scope scope) {
    Instant now = clock.instant();
    Session known = sessions.getIfPresent(scope);
    if (known != null && now.isBefore(known.reusableUntil())) {
      return Optional.of(known.credentials());
    } else if (service.isEmpty() || now.isBefore(absentUntil)) {
      return Optional.empty();
    }
    try {
      Session session = assume(service.get(), scope, now);
      sessions.put(scope, session);
      return Optional.of(session.credentials());
    } catch (AwsServiceException refusal) {
      if (store.s3().roleArn().isPresent() || isPassing(refusal)) {
        throw unavailable(refusal);
      }
      LOG.info(
          "The store has no temporary credentials, so engines' requests are signed: {}",
          reason(refusal));
      absentUntil = now.plus(ASK_AGAIN_AFTER);
      return Optional.empty();
    } catch (SdkException failure) {
      throw unavailable(failure);
    }
  }

  private Session assume(StsClient sts, Scope scope, Instant now) {
    String name = ("tarn-" + scope.user()).replaceAll("[^\\w+=,.@-]", "_");
    Credentials given =
        sts.assumeRole(
                AssumeRoleRequest.builder()
                    .roleArn(store.s3().roleArn().orElse(null))
                    .roleSessionName(name.substring(0, Math.min(name.length(), MAX_NAME_LENGTH)))
                    .policy(SessionPolicy.of(store, scope))
                    .durationSeconds((int) LIFETIME.toSeconds())
                    .build())
            .credentials();
    if (given == null) {
      throw AwsServiceException.builder().statusCode(501).message("the reply held none").build();
    }
    // A store may grant less time than was asked for.
    Instant halfway = now.plus(Duration.between(now, given.expiration()).dividedBy(2));
    return new Session(
        AwsSessionCredentials.builder()
            .accessKeyId(given.accessKeyId())
            .secretAccessKey(given.secretAccessKey())
            .sessionToken(given.sessionToken())
            .expirationTime(given.expiration())
            .build(),
        Collections.min(List.of(halfway, now.plus(REUSE))));
  }

  private static boolean isPassing(AwsServiceException refusal) {
    return refusal.isThrottlingException()
        || (refusal.statusCode() >= 500 && refusal.statusCode() != 501);
  }

  private TarnException unavailable(SdkException failure) {
    return new TarnException(
            ErrorCode.STORAGE_UNAVAILABLE,
            "could not get credentials for the table from the store%s: %s",
            store.s3().roleArn().map(role -> " as " + role).orElse(""),
            reason(failure))
        .causedBy(failure);
  }

  // The text of a signature's mismatch can repeat the request, with Tarn's own session token.
  private static String reason(SdkException failure) {
    return failure instanceof AwsServiceException refusal && refusal.awsErrorDetails() != null
        ? "HTTP "
            + refusal.statusCode()
            + " "
            + requireNonNullElse(refusal.awsErrorDetails().errorCode(), "")
        : String.valueOf(failure.getMessage());
  }

  @Override
  public void close() {
    service.ifPresent(StsClient::close);
  }
}
