package dev.tarn.rest.storage;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.rest.storage.TableAccess.Level;
import dev.tarn.table.storage.S3Signature;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.core.exception.SdkException;

/**
 * Signs engines' requests. Where it can, it signs with credentials that reach only the table, so
 * that the store refuses whatever a client adds afterwards or the rules overlook.
 */
final class RequestSigner {
  private final Store store;
  private final Sessions sessions;
  private final SigningRules rules;
  private final InstantSource clock;
  private final Consumer<String> discard;

  /** The store's faults, by whether the credentials were confined. */
  private final Map<Boolean, Set<StoreTrial.Fault>> trials = new ConcurrentHashMap<>();

  RequestSigner(Store store, Sessions sessions, InstantSource clock, Consumer<String> discard) {
    this.store = store;
    this.sessions = sessions;
    this.rules = new SigningRules(store);
    this.clock = clock;
    this.discard = discard;
  }

  S3Request sign(S3Request request, Scope scope) {
    S3Request admitted = rules.admit(request, scope);
    Optional<AwsCredentials> confined = confined(scope);
    if (!SigningRules.onlyReads(request)) {
      checkStore(trials.computeIfAbsent(confined.isPresent(), this::trial), scope.level());
    }
    return admitted.signed(signature(confined.orElseGet(this::own)));
  }

  private S3Signature signature(AwsCredentials credentials) {
    return new S3Signature(credentials, store.s3().region(), clock.instant());
  }

  private static void checkStore(Set<StoreTrial.Fault> faults, Level level) {
    if (faults.contains(StoreTrial.Fault.COPIES)) {
      throw new TarnException(
              ErrorCode.INSUFFICIENT_PRIVILEGE,
              "permission denied: Tarn signs no write, since the store obeys headers that are not signed")
          .withHint("Give Tarn a key with which the store lets it call AssumeRole.");
    } else if (faults.contains(StoreTrial.Fault.OVERWRITES) && level == Level.ADD) {
      throw new TarnException(
              ErrorCode.INSUFFICIENT_PRIVILEGE,
              "permission denied: the store ignores If-None-Match, so a write could replace a file of another branch")
          .withHint("On this store an engine can write only as a user who may write every branch.");
    }
  }

  // The rules decide what may be listed, and AWS tells a missing object only to one who may list.
  private Optional<AwsCredentials> confined(Scope scope) {
    Level level = scope.level() == Level.READ ? Level.READ : Level.ADD;
    return sessions.of(scope.at(level).listing()).map(AwsCredentials.class::cast);
  }

  private AwsCredentials own() {
    try {
      return store.s3().credentials().resolveCredentials();
    } catch (SdkException failure) {
      throw new TarnException(
              ErrorCode.STORAGE_UNAVAILABLE,
              "Tarn has no credentials for the store: %s",
              failure.getMessage())
          .causedBy(failure);
    }
  }

  private Set<StoreTrial.Fault> trial(boolean confine) {
    Folder folder = store.warehouse().child("trial-" + UUID.randomUUID());
    Scope scope = new Scope("trial", List.of(folder), Level.ADD, true);
    AwsCredentials credentials = confine ? confined(scope).orElseGet(this::own) : own();
    StoreTrial trial =
        new StoreTrial(
            store, folder, request -> rules.admit(request, scope).signed(signature(credentials)));
    try {
      return trial.faults();
    } finally {
      trial.locations().forEach(discard);
    }
  }
}
