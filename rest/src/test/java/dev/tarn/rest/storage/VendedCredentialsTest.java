package dev.tarn.rest.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.common.ErrorCode;
import dev.tarn.rest.storage.TableAccess.Level;
import dev.tarn.table.storage.S3Access;
import dev.tarn.testing.Minio;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

class VendedCredentialsTest extends TwoTables {
  private static final String NEW = "lake/t/data/new.parquet";

  @ParameterizedTest
  @EnumSource(Level.class)
  void theyReachTheTableAndNothingElse(Level level) {
    String elsewhere = minio.newBucket();
    minio
        .client()
        .putObject(object -> object.bucket(elsewhere).key(MINE), RequestBody.fromString("x"));
    try (S3Client s3 = engine(level).client()) {
      assertThat(read(s3, MINE)).isEqualTo("mine");
      assertThat(list(s3, "lake/t/")).containsExactly(MINE);

      assertDenied(() -> read(s3, OTHER));
      assertDenied(() -> s3.getObjectAsBytes(object -> object.bucket(elsewhere).key(MINE)));
      for (String prefix : List.of("", "lake/", "lake/t", "lake/t2/")) {
        assertDenied(() -> list(s3, prefix));
      }
      assertDenied(() -> write(s3, OTHER));
      assertDenied(() -> s3.deleteObject(object -> object.bucket(bucket).key(OTHER)));
      assertDenied(
          () ->
              s3.copyObject(
                  copy ->
                      copy.sourceBucket(bucket)
                          .sourceKey(OTHER)
                          .destinationBucket(bucket)
                          .destinationKey(NEW)));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"READ", "ADD"})
  void onlyOneWhoMayWriteEveryBranchCanWriteWithThem(Level level) {
    try (S3Client s3 = engine(level).client()) {
      assertDenied(() -> write(s3, NEW));
      assertDenied(() -> write(s3, MINE));
      assertDenied(() -> s3.createMultipartUpload(upload -> upload.bucket(bucket).key(NEW)));
      assertDenied(() -> s3.deleteObject(object -> object.bucket(bucket).key(MINE)));
    }
    try (S3Client s3 = engine(Level.WRITE).client()) {
      write(s3, NEW);
      s3.deleteObject(object -> object.bucket(bucket).key(MINE));
    }
    assertThat(minio.keys(bucket)).containsExactly(NEW, OTHER);
  }

  @Test
  void aReaderCannotDiscoverTheFilesOfABranchThatIsClosedToThem() {
    try (S3Client s3 = engineThatMayNotList(Level.READ).client()) {
      assertThat(read(s3, MINE)).isEqualTo("mine");
      assertDenied(() -> list(s3, "lake/t/"));
    }
  }

  @Test
  void theyAreReusedOnlyWhileMostOfTheirLifeIsLeft() {
    Engine reader = engine(Level.READ);
    String first = reader.vended().accessKeyId();
    Map<String, String> refreshed = grants.credentials(reader.access()).get(0).config();
    assertThat(refreshed).containsEntry("s3.access-key-id", first);
    assertThat(
            Instant.ofEpochMilli(Long.parseLong(refreshed.get("s3.session-token-expires-at-ms"))))
        .isBefore(Instant.now().plus(Sessions.LIFETIME).plusSeconds(1));
    assertThat(engine(Level.WRITE).vended().accessKeyId()).isNotEqualTo(first);

    elapsed = Sessions.REUSE;

    assertThat(reader.vended().accessKeyId()).isNotEqualTo(first);
  }

  @ParameterizedTest
  @CsvSource({
    "Apache Iceberg 1.8.1 (commit 9ce0fcf),false",
    "Apache Iceberg 1.12.0,true",
    "'',true"
  })
  void aClientIsToldWhereToRefreshUnlessThatWouldBreakIt(String client, boolean told) {
    TableAccess plain = engine(Level.READ).access();
    Map<String, String> config =
        grants
            .grant(
                new TableAccess(
                    "ana", plain.folders(), Level.READ, plain.route(), true, Set.of(), client))
            .config();

    assertThat(config).containsKey("s3.session-token");
    assertThat(config.get("client.refresh-credentials-endpoint"))
        .isEqualTo(told ? plain.route() + "/credentials" : null);
  }

  @Test
  void tarnsOwnKeyIsNeverGivenOut() {
    for (Level level : Level.values()) {
      StorageAccess.Grant grant = grants.grant(engine(level).access());
      assertThat(grant.config())
          .doesNotContainValue(Minio.SECRET_KEY)
          .doesNotContainValue(Minio.ACCESS_KEY);
      assertThat(grant.toString()).doesNotContain(grant.config().get("s3.secret-access-key"));
    }
  }

  @Test
  void aClientThatAsksOnlyForSigningGetsNoKey() {
    TableAccess plain = engine(Level.WRITE).access();
    StorageAccess.Grant grant =
        grants.grant(
            new TableAccess(
                "ana",
                plain.folders(),
                Level.WRITE,
                plain.route(),
                true,
                Set.of("remote-signing")));

    assertThat(grant.credentials()).isEmpty();
    assertThat(grant.config())
        .containsEntry("s3.remote-signing-enabled", "true")
        .doesNotContainKey("s3.secret-access-key");
    assertThat(grants.grant(plain).config()).containsEntry("s3.remote-signing-enabled", "false");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a$b", "a b+c", "a\"},{b", "größe"})
  void aFoldersNameStaysText(String name) {
    put("lake/" + name + "/f", "named");
    try (S3Client s3 = engine(grants, "lake/" + name, Level.READ).client()) {
      assertThat(read(s3, "lake/" + name + "/f")).isEqualTo("named");
      assertDenied(() -> read(s3, MINE));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"t*", "t?", "t${x}"})
  void aFolderThatMiniosPoliciesCannotNameIsServedBySigning(String name) throws Exception {
    put("lake/" + name + "/f", "named");
    Engine engine = engine(grants, "lake/" + name, Level.READ);

    assertThat(grants.grant(engine.access()).credentials()).isEmpty();
    assertFails(
        ErrorCode.NOT_SUPPORTED,
        "reach only this table",
        () -> grants.credentials(engine.access()));
    assertThat(
            engine
                .sign("GET", path("lake/" + URLEncoder.encode(name, UTF_8) + "/f"))
                .send("")
                .body())
        .isEqualTo("named");
    assertFails(ErrorCode.INSUFFICIENT_PRIVILEGE, "outside", () -> engine.sign("GET", path(OTHER)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "lake", "lake/"})
  void aFolderThatHoldsOtherTablesIsRefused(String folder) {
    assertFails(
        ErrorCode.INSUFFICIENT_PRIVILEGE,
        "whole warehouse",
        () -> engine(grants, folder, Level.READ).vended());
  }

  @Test
  void aStoreWithoutATokenServiceIsReadBySigning() throws Exception {
    Engine reader = engine(grantsWithoutTokenService(), "lake/t", Level.READ);

    assertThat(reader.grants().grant(reader.access()).config())
        .containsEntry("s3.remote-signing-enabled", "true")
        .doesNotContainKey("s3.secret-access-key");
    assertThat(reader.sign("GET", path(MINE)).send("").body()).isEqualTo("mine");
  }

  @Test
  void aRoleThatCannotBeAssumedIsAnErrorThatNamesIt() {
    String role = "arn:aws:iam::123456789012:role/engines";
    S3Grants refused =
        grants(
            Engine.settings(
                minio.endpoint(),
                engine(Level.READ).vended(),
                S3Access.Encryption.NONE,
                Optional.of(role)));

    assertFails(
        ErrorCode.STORAGE_UNAVAILABLE, role, () -> refused.grant(engine(Level.READ).access()));
  }

  @Test
  void anUnreachableStoreIsNotTakenForOneWithoutATokenService() throws Exception {
    Minio own = Minio.start();
    try (own) {
      S3Grants atOwn =
          grants(Engine.settings(own.endpoint(), ROOT, S3Access.Encryption.NONE, Optional.empty()));
      TableAccess access = engine(Level.READ).access();
      own.stop();
      assertFails(
          ErrorCode.STORAGE_UNAVAILABLE, "could not get credentials", () -> atOwn.grant(access));

      own.startAgain();

      assertThat(atOwn.grant(access).credentials()).hasSize(1);
    }
  }

  @CanIgnoreReturnValue
  private String read(S3Client s3, String key) {
    return s3.getObjectAsBytes(object -> object.bucket(bucket).key(key)).asUtf8String();
  }

  private void write(S3Client s3, String key) {
    s3.putObject(object -> object.bucket(bucket).key(key), RequestBody.fromString("written"));
  }

  @CanIgnoreReturnValue
  private List<String> list(S3Client s3, String prefix) {
    return s3.listObjectsV2(request -> request.bucket(bucket).prefix(prefix)).contents().stream()
        .map(S3Object::key)
        .toList();
  }

  private static void assertDenied(Runnable request) {
    assertThatThrownBy(request::run)
        .isInstanceOfSatisfying(
            S3Exception.class, refusal -> assertThat(refusal.statusCode()).isEqualTo(403));
  }
}
