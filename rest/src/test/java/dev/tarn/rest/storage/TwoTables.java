package dev.tarn.rest.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.rest.storage.TableAccess.Level;
import dev.tarn.table.storage.S3Access;
import dev.tarn.testing.Minio;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.core.sync.RequestBody;

/** A bucket in MinIO with the tables {@code t} and {@code t2}, whose paths begin alike. */
abstract class TwoTables {
  static final String MINE = "lake/t/data/a.parquet";
  static final String OTHER = "lake/t2/data/a.parquet";
  static final AwsCredentials ROOT = AwsBasicCredentials.create(Minio.ACCESS_KEY, Minio.SECRET_KEY);

  final Minio minio = Minio.shared();
  final String bucket = minio.newBucket();
  Duration elapsed = Duration.ZERO;
  private final List<S3Grants> opened = new ArrayList<>();
  final S3Grants grants =
      grants(Engine.settings(minio.endpoint(), ROOT, S3Access.Encryption.NONE, Optional.empty()));

  @BeforeEach
  void fill() {
    put(MINE, "mine");
    put(OTHER, "other");
  }

  @AfterEach
  void close() {
    opened.forEach(S3Grants::close);
  }

  final S3Grants grants(S3Access settings) {
    S3Grants made =
        new S3Grants(
            new Store(new Folder(bucket, "lake"), settings),
            () -> Instant.now().plus(elapsed),
            location ->
                minio
                    .client()
                    .deleteObject(
                        object ->
                            object.bucket(bucket).key(Folder.at(location).orElseThrow().path())));
    opened.add(made);
    return made;
  }

  Engine engine(Level level) {
    return engine(grants, "lake/t", level);
  }

  Engine engine(S3Grants from, String folder, Level level) {
    return new Engine(
        from, minio.endpoint(), Engine.access("s3://" + bucket + "/" + folder, level));
  }

  /** One who may not use every branch. */
  Engine engineThatMayNotList(Level level) {
    TableAccess open = engine(level).access();
    return new Engine(
        grants,
        minio.endpoint(),
        new TableAccess("ben", open.folders(), level, open.route(), false, Set.of()));
  }

  /** MinIO lets no temporary key assume a role, so this Tarn has only its own. */
  S3Grants grantsWithoutTokenService() {
    S3Grants outer =
        new S3Grants(
            new Store(
                new Folder(bucket, "elsewhere"),
                Engine.settings(
                    minio.endpoint(), ROOT, S3Access.Encryption.NONE, Optional.empty())),
            Clock.systemUTC(),
            location -> {});
    opened.add(outer);
    return grants(
        Engine.settings(
            minio.endpoint(),
            engine(outer, "lake", Level.WRITE).vended(),
            S3Access.Encryption.NONE,
            Optional.empty()));
  }

  String path(String key) {
    return "/" + bucket + "/" + key;
  }

  void put(String key, String content) {
    minio
        .client()
        .putObject(object -> object.bucket(bucket).key(key), RequestBody.fromString(content));
  }

  String content(String key) {
    return minio.client().getObjectAsBytes(object -> object.bucket(bucket).key(key)).asUtf8String();
  }

  static void assertFails(ErrorCode code, String message, Runnable action) {
    assertThatThrownBy(action::run)
        .hasMessageContaining(message)
        .isInstanceOfSatisfying(
            TarnException.class, failure -> assertThat(failure.code()).isEqualTo(code));
  }
}
